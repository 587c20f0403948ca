// Whole programs under the preload, from their start to their end.
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <sstream>
#include <string>

#include <gmock/gmock.h>

#include "kit/refusal.hpp"
#include "preload/fixture.hpp"
#include "vmcost/memory/allocator.hpp"

namespace vmcost::test {
namespace {

using testing::EndsWith;
using testing::StartsWith;

/// What the command printed on both streams, and then its exit status.
std::string output_of(const std::string& command) {
  // NOLINTNEXTLINE(bugprone-command-processor): the commands are the tests' own.
  FILE* const pipe = popen((command + " 2>&1; printf '[%s]' $?").c_str(), "r");
  std::array<char, 16384> text{};
  const std::size_t length = std::fread(text.data(), 1, text.size(), pipe);
  pclose(pipe);
  return {text.data(), length};
}

/// The shell that starts it has the tests' own settings, which are good.
std::string lifetime(const std::string& ending, const std::string& settings = "") {
  return output_of(settings + " '" LIFETIME "' " + ending);
}

TEST_F(Preload, AProgramMayReleaseBeforeMainAndAfterItAndEndWithWorkPending) {
  EXPECT_EQ(lifetime("return"), "before main after [0]");
  EXPECT_EQ(lifetime("exec"), "before main replaced[0]");
  EXPECT_EQ(lifetime("vfork"), "before main child after [0]");
}

TEST_F(Preload, AProcessEndsWithItsOwnLastThread) {
  EXPECT_EQ(lifetime("pthread_exit"), "before main listening done after [0]");
}

TEST_F(Preload, ACProgramGetsNoCppRuntimeAndItsPluginKeepsItsOwn) {
  EXPECT_EQ(lifetime("plugin '" PLUGIN "'", "LD_PRELOAD='" PRELOAD "'"), "before main after [0]");
}

// glibc would take its locks from then on, and a `fork` in a signal handler could hang.
TEST_F(Preload, AProcessWithOneThreadNeverGetsASecond) {
  EXPECT_EQ(lifetime("threads", "ONE_THREAD=1"), "before direct the process had never had a second thread after [0]");
}

TEST_F(Preload, WhatAnAllocatorsOptionsKeepIsKept) {
  const std::string name = allocator_in_use().name;
  if (name != "glibc" && name != "jemalloc") {
    GTEST_SKIP() << "this allocator has no such option";
  }
  EXPECT_EQ(lifetime("fate"), "before main gone after [0]");
  EXPECT_EQ(lifetime("fate",
                     "MALLOC_CONF=dirty_decay_ms:-1 "
                     "GLIBC_TUNABLES=glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=0x40000000"),
            "before main kept after [0]");
}

TEST_F(Preload, SurvivesAHardenedUnit) {
  with_refusals({{SYS_sched_setattr, killed}, {SYS_sched_setaffinity, killed}, {SYS_prctl, killed}}, [] {
    // The filter is inherited, so the library stays in force.
    EXPECT_EQ(lifetime("return"), "before main after [0]");
  });
}

TEST_F(Preload, MemoryIsReleasedWhicheverCallAnInheritedFilterRefuses) {
  for (const Refusal& refusal : {refused_advice(MADV_DONTNEED, EPERM), refused_advice(MADV_FREE, EPERM),
                                 Refusal{SYS_mremap, EPERM}, Refusal{SYS_msync, ENOSYS}}) {
    SCOPED_TRACE(refusal.syscall);
    with_refusals({refusal},
                  [] { EXPECT_THAT(lifetime("fate", "LD_PRELOAD='" PRELOAD "'"), EndsWith(" gone after [0]")); });
  }
}

TEST_F(Preload, ReadsItsSettings) {
  EXPECT_EQ(lifetime("settings", "VMCOST_RELEASE= VMCOST_RELEASE_ABOVE=1m VMCOST_RELEASE_LIMIT=2GiB"),
            "before main 1048576 2147483648 after [0]");
  std::istringstream words(
      lifetime("settings", "env -u VMCOST_RELEASE -u VMCOST_RELEASE_ABOVE -u VMCOST_RELEASE_LIMIT"));
  std::string moment;
  long above = 0;
  long limit = 0;
  words >> moment >> moment >> above >> limit;
  EXPECT_EQ(above, 32L << 20);
  EXPECT_GT(limit, 0);
  EXPECT_LE(limit, ((sysconf(_SC_PHYS_PAGES) / 4) + 1) * getpagesize());
}

TEST_F(Preload, ABadSettingGivesOneLineAndTheProgramRunsOn) {
  EXPECT_EQ(lifetime("return", "VMCOST_RELEASE='pool\nmore' VMCOST_RELEASE_ABOVE=x"),
            "vmcost: VMCOST_RELEASE must be deferred or purge_first, not 'pool', so memory is released directly.\n"
            "before direct after [0]");
  for (const std::string size : {"0", "-1", "1.5G", "64 MiB", "%n%s", "99999999999999999999"}) {
    EXPECT_THAT(
        lifetime("return", "VMCOST_RELEASE_LIMIT='" + size + "'"),
        testing::AllOf(StartsWith("vmcost: VMCOST_RELEASE_LIMIT must be a size"),
                       EndsWith("not '" + size + "', so memory is released directly.\nbefore direct after [0]")));
  }
}

TEST_F(Preload, ExportsOnlyWhatItInterposesAndNeedsOnlyTheCLibrary) {
  // Every name must be one that the C library defines too. It has `mseal` only from 2.42.
  std::istringstream names(output_of("nm --dynamic --defined-only --format=just-symbols '" PRELOAD "'"));
  int count = 0;
  for (std::string name; names >> name && name != "[0]"; ++count) {
    EXPECT_TRUE(name == "mseal" || dlsym(dlopen("libc.so.6", RTLD_LAZY), name.c_str()) != nullptr) << name;
  }
  EXPECT_EQ(count, 23);
  EXPECT_EQ(output_of("objdump -p '" PRELOAD "' | awk '/NEEDED/ && !/ld-linux/ { print $2 }'"), "libc.so.6\n[0]");
}

}  // namespace
}  // namespace vmcost::test
