#include "os/limits.hpp"

#include <sys/resource.h>

#include <gtest/gtest.h>

#include "kit/refusal.hpp"
#include "kit/scratch_dir.hpp"

namespace vmcost::detail {
namespace {

class Limits : public testing::Test {
 protected:
  Limits() { root.write("proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable:    8000000 kB\n"); }

  void version2() const {
    root.write("proc/self/cgroup", "0::/pod/app\n");
    root.write("proc/self/mountinfo", "30 20 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n");
  }

  test::ScratchDir root;
  SystemFiles files{root.path()};
};

TEST_F(Limits, WithoutCgroupsOnlyAvailableMemoryBinds) {
  EXPECT_EQ(memory_room(files)->bytes, 8'192'000'000U);
  EXPECT_EQ(memory_limit(files), std::nullopt);
  EXPECT_EQ(cpu_limit(files), std::nullopt);
}

TEST_F(Limits, AVersion2ParentBindsItsChild) {
  version2();
  root.write("sys/fs/cgroup/pod/app/memory.max", "max\n");
  root.write("sys/fs/cgroup/pod/app/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/pod/memory.max", "1000\n");
  root.write("sys/fs/cgroup/pod/memory.current", "700\n");
  root.write("sys/fs/cgroup/pod/memory.stat", "active_file 50\ninactive_file 200\n");
  root.write("sys/fs/cgroup/pod/cpu.max", "150000 100000\n");
  EXPECT_EQ(memory_room(files)->bytes, 500U);
  EXPECT_EQ(memory_room(files)->bound_by, "the cgroup limit");
  EXPECT_EQ(memory_limit(files), 1000U);
  EXPECT_EQ(cpu_limit(files), 1.5);
}

TEST_F(Limits, UsageOverALimitLeavesNoRoom) {
  version2();
  root.write("sys/fs/cgroup/pod/app/memory.high", "1000\n");
  root.write("sys/fs/cgroup/pod/app/memory.current", "1200\n");
  EXPECT_EQ(memory_room(files)->bytes, 0U);
}

TEST_F(Limits, Version1ReadsEachControllersOwnHierarchy) {
  root.write("proc/self/cgroup", "4:memory:/a/b\n3:cpuset:/other\n2:cpu,cpuacct:/c/d\n0::/\n");
  root.write("proc/self/mountinfo",
             "31 20 0:27 / /cg/memory rw - cgroup cgroup rw,memory\n"
             "32 20 0:28 / /cg/cpu\\040acct rw - cgroup cgroup rw,cpu,cpuacct\n");
  root.write("cg/memory/a/b/memory.limit_in_bytes", "9223372036854771712\n");
  root.write("cg/memory/a/memory.limit_in_bytes", "4096\n");
  root.write("cg/memory/a/memory.usage_in_bytes", "96\n");
  root.write("cg/cpu acct/c/d/cpu.cfs_quota_us", "-1\n");
  root.write("cg/cpu acct/c/d/cpu.cfs_period_us", "100000\n");
  root.write("cg/cpu acct/c/cpu.cfs_quota_us", "50000\n");
  root.write("cg/cpu acct/c/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(memory_room(files)->bytes, 4000U);
  EXPECT_EQ(cpu_limit(files), 0.5);
}

TEST_F(Limits, AContainerSeesItsOwnCgroupAtTheMountPoint) {
  root.write("proc/self/cgroup", "4:memory:/docker/abc\n");
  root.write("proc/self/mountinfo", "31 20 0:27 /docker/abc /cg ro - cgroup cgroup rw,memory\n");
  root.write("cg/memory.limit_in_bytes", "2048\n");
  EXPECT_EQ(memory_limit(files), 2048U);
}

TEST_F(Limits, AnAddressSpaceLimitCountsWhatIsAlreadyMapped) {
  constexpr std::uint64_t limit = std::uint64_t{1} << 62;
  root.write("proc/self/status", "VmSize:\t" + std::to_string((limit / 1024) - 1) + " kB\n");
  test::in_child([&] {
    const rlimit address_space{limit, limit};
    rlimit in_force{};
    // An emulator accepts this limit and ignores it.
    if (setrlimit(RLIMIT_AS, &address_space) == 0 && getrlimit(RLIMIT_AS, &in_force) == 0 &&
        in_force.rlim_cur == limit) {
      EXPECT_EQ(memory_room(files)->bytes, 1024U);
      EXPECT_EQ(memory_room(files)->bound_by, "ulimit -v");
    }
  });
}

}  // namespace
}  // namespace vmcost::detail
