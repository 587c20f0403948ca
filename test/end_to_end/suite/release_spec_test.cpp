// `:release=` wherever a SPEC is taken. What the library then does has tests of its own.
#include <fmt/format.h>

#include "end_to_end/suite/run_fixture.hpp"

namespace vmcost::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

class ReleaseSpec : public RunFixture {
 protected:
  static nlohmann::json context_of(const support::ProcessResult& described) {
    EXPECT_THAT(described, exits_with(0));
    return nlohmann::json::parse(described.out).at("context");
  }

  static support::ProcessResult describe(Words flags, support::EnvironmentChanges environment = {}) {
    flags.emplace_back("--describe");
    return run_program("vmcost-release", std::move(flags), std::move(environment));
  }

  const fs::path built = VMCOST_BUILD_DIR;
  const std::string library = built / "lib/libvmcost-preload.so";
};

TEST_F(ReleaseSpec, ARunRecordsTheAllocatorBehindTheReleaseAndBothTheirOptions) {
  ASSERT_THAT(vmcost_run({"--allocator", "glibc,cured=jemalloc:release=purge_first:release_above=0.5M:retain=false"}),
              exits_with(0));
  const nlohmann::json cured = result("cured").at("context");
  EXPECT_EQ(cured.at("allocator"), "jemalloc");
  EXPECT_THAT(cured.at("allocator_path").get<std::string>(), HasSubstr("libjemalloc"));
  EXPECT_EQ(cured.at("allocator_options"), "release=purge_first:release_above=0.5M:retain=false");
  EXPECT_EQ(cured.at("allocator_release"), "purge_first");
  EXPECT_EQ(cured.at("allocator_release_above"), "512KiB");
  EXPECT_EQ(rounds("cured").size(), 2U);
  EXPECT_FALSE(result("glibc").at("context").contains("allocator_release"));
}

TEST_F(ReleaseSpec, ItStandsInFrontOfEveryAllocator) {
  const std::string adapted = built / "lib/libprefixed-mimalloc.so";
  for (const std::string& name : Words{"glibc", "jemalloc", "mimalloc", "tcmalloc", adapted}) {
    const nlohmann::json context = context_of(describe({"--allocator=" + name + ":release_limit=1G"}));
    EXPECT_EQ(context.at("allocator"), name == adapted ? "mimalloc" : name);
    EXPECT_EQ(context.at("allocator_release"), "deferred");
    EXPECT_EQ(context.at("allocator_release_limit"), "1GiB");
  }
}

TEST_F(ReleaseSpec, OneLoadedByHandIsNamedAndASpecOverridesIt) {
  fs::copy_file(library, scratch / "renamed.so");
  const support::EnvironmentChanges by_hand{{"LD_LIBRARY_PATH", scratch.path()},
                                            {"LD_PRELOAD", "renamed.so libjemalloc.so.2"},
                                            {"VMCOST_RELEASE_LIMIT", "1g"}};
  EXPECT_EQ(context_of(describe({}, by_hand)).at("allocator_spec"),
            "jemalloc:release=deferred:release_above=32MiB:release_limit=1GiB");
  EXPECT_FALSE(context_of(describe({"--allocator=jemalloc"}, by_hand)).contains("allocator_release"));
  EXPECT_NE(context_of(describe({"--allocator=glibc:release=deferred"}, by_hand)).at("allocator_release_limit"),
            "1GiB");
}

TEST_F(ReleaseSpec, AbProvesItInAnotherProjectsProgram) {
  const auto ab_through = [&](const std::string& prelude) {
    const fs::path wrapper = scratch.write(
        "wrapper", fmt::format("#!/bin/sh\n{}\nexec '{}/test/bin/foreign-1x' \"$@\"\n", prelude, built.string()));
    fs::permissions(wrapper, fs::perms::owner_all);
    return run_vmcost({"ab", "--allocator=glibc,cured=glibc:release=deferred", "--binary", wrapper, "--filter=steady"});
  };
  const auto plain = ab_through("");
  EXPECT_THAT(plain, exits_with(0));
  EXPECT_THAT(plain.out, HasSubstr("with release=deferred"));
  EXPECT_THAT(ab_through("export VMCOST_RELEASE=purge_first"), exits_with(2, "runs with release=purge_first"));
  EXPECT_THAT(ab_through("LD_PRELOAD=${LD_PRELOAD#*:}"), exits_with(2, "is not in front of it"));
}

TEST_F(ReleaseSpec, AbNeverWritesItsResultOverTheAllocator) {
  const std::string own = scratch / "own.so";
  fs::copy_file(built / "lib/libtiny-malloc.so", own);
  EXPECT_THAT(run_vmcost({"ab", "--allocator", "glibc," + own, "--json", own}), exits_with(2, "one of the inputs"));
  EXPECT_EQ(fs::file_size(own), fs::file_size(built / "lib/libtiny-malloc.so"));
}

TEST_F(ReleaseSpec, ExecHandsItOnAndKeepsOtherPreloads) {
  const support::EnvironmentChanges inherited{{"LD_PRELOAD", "libresolv.so.2"}, {"VMCOST_RELEASE_ABOVE", "nonsense"}};
  const auto exec = [&](Words command) {
    command.insert(command.begin(), {"exec", "--allocator=mimalloc:release=purge_first", "--"});
    return run_vmcost(std::move(command), inherited);
  };
  const auto described = exec({program("vmcost-release"), "--describe"});
  EXPECT_EQ(context_of(described).at("allocator_spec"), "mimalloc:release=purge_first:release_above=32MiB");
  EXPECT_THAT(described.err, HasSubstr("VMCOST_RELEASE_ABOVE=nonsense"));
  EXPECT_THAT(exec({"cat", "/proc/self/maps"}).out, HasSubstr("libresolv"));
}

TEST_F(ReleaseSpec, WhatCannotTakeEffectIsRefusedBeforehand) {
  const auto expect_refusal = [&](const std::string& spec, const fs::path& command, const std::string& reason) {
    EXPECT_THAT(run_vmcost({"exec", "--allocator", spec, "--", command, scratch / "started"}), exits_with(2, reason));
    EXPECT_FALSE(fs::exists(scratch / "started"));
  };
  expect_refusal("glibc:release=lazy", "mkdir", "deferred or purge_first");
  expect_refusal("glibc:release=deferred:release_above=lots", "mkdir", "not a size");
  expect_refusal("glibc:release=purge_first:release_limit=1G", "mkdir", "would have no effect");
  expect_refusal("glibc:relaese=deferred", "mkdir", "did you mean 'release'");
  expect_refusal(library, "mkdir", "glibc:release=deferred");
  expect_refusal("glibc:release=deferred", built / "test/bin/foreign-static", "statically linked");
  expect_refusal("glibc:release=deferred", built / "test/bin/own-malloc", "a malloc of its own");
  expect_refusal("glibc:release=deferred", built / "test/bin/linked-malloc", "linked with another allocator");
}

TEST_F(ReleaseSpec, DoctorTriesItAndSaysWhatIsInForce) {
  const auto named = run_vmcost({"doctor", "--allocator", "jemalloc:release_above=1M:release_limit=2G"});
  EXPECT_THAT(named, exits_with(0));
  EXPECT_THAT(named.out, testing::ContainsRegex("from\\s+1MiB\\s+on,\\s+and\\s+lets\\s+2.00\\s+GiB\\s+wait"));
  const auto bad = run_vmcost({"doctor", "--allocator", "glibc:release=pool"});
  EXPECT_THAT(bad, exits_with(2));
  EXPECT_THAT(bad.out, Not(HasSubstr("yes: glibc")));
}

}  // namespace
}  // namespace vmcost::test
