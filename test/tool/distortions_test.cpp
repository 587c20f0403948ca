#include "tool/runner/distortions.hpp"

#include <gmock/gmock.h>

#include "kit/scratch_dir.hpp"

namespace vmcost::tool {
namespace {

std::vector<std::string> subjects(const std::map<std::string, std::string>& facts, const test::ScratchDir& root) {
  Context context;
  for (const auto& [key, value] : facts) {
    context.set(key, value);
  }
  std::vector<std::string> found;
  for (const Distortion& distortion : find_distortions(context, detail::SystemFiles(root.path()))) {
    if (distortion.subject != "environment") {  // That one depends on who runs the test.
      found.push_back(distortion.subject);
    }
  }
  return found;
}

TEST(Distortions, WhatCannotBeReadRaisesNothing) { EXPECT_THAT(subjects({}, test::ScratchDir()), testing::IsEmpty()); }

TEST(Distortions, AQuietMachineHasNone) {
  const test::ScratchDir root;
  root.write("proc/loadavg", "0.10 3.00 3.00 1/100 7\n");
  root.write("proc/swaps", "Filename Type Size Used Priority\n");
  root.write("proc/meminfo", "MemAvailable: 16000000 kB\n");
  root.write("sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "performance\n");
  root.write("sys/devices/system/cpu/smt/active", "0\n");
  root.write("sys/devices/system/node/online", "0\n");
  EXPECT_THAT(subjects({{"usable_cpus", "16"}, {"build_type", "Release"}, {"thp_enabled", "madvise"}}, root),
              testing::IsEmpty());
}

TEST(Distortions, EachConditionIsNamed) {
  const test::ScratchDir root;
  root.write("proc/loadavg", "2.50 0.00 0.00 1/100 7\n");
  root.write("proc/swaps", "Filename Type Size Used Priority\n/swap file 1024 0 -2\n");
  root.write("proc/meminfo", "MemAvailable: 500000 kB\n");
  root.write("proc/self/cgroup", "0::/job\n");
  root.write("proc/self/mountinfo", "30 20 0:25 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n");
  root.write("sys/fs/cgroup/job/cpu.max", "50000 100000\n");
  root.write("sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "powersave\n");
  root.write("sys/devices/system/cpu/smt/active", "1\n");
  root.write("sys/devices/system/node/online", "0-1\n");
  EXPECT_THAT(
      subjects({{"usable_cpus", "1"}, {"build_type", "Debug"}, {"thp_enabled", "always"}, {"hypervisor", "KVM"}}, root),
      testing::ElementsAre("build", "CPUs", "CPU quota", "load", "hypervisor", "frequency", "SMT", "NUMA", "huge pages",
                           "memory", "swap"));
}

}  // namespace
}  // namespace vmcost::tool
