// Where fences, CPUs or threads are missing, vmcost-fence and vmcost-handshake measure what they can and say why they
// skip the rest.
#include <sys/syscall.h>

#include "end_to_end/benchmarks/benchmark_run.hpp"
#include "kit/refusal.hpp"
#include "vmcost/os/affinity.hpp"

namespace vmcost::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using SyncHostile = Unsanitized;

/// The quick profile of both programs, in which nothing may fail.
struct BothPrograms {
  explicit BothPrograms(std::vector<std::string> arguments = {}) {
    arguments.emplace_back("--set=size=1MiB");
    for (const char* name : {"vmcost-fence", "vmcost-handshake"}) {
      const BenchmarkRun result(name, arguments);
      const nlohmann::json& rows = result.json.at("benchmarks");
      EXPECT_THAT(result.process, exits_with(rows.empty() ? 3 : 0));
      for (const nlohmann::json& row : rows) {
        measured += row.at("name").get<std::string>() + "\n";
      }
      for (const nlohmann::json& entry : result.json.at("context").at("skipped")) {
        skipped[entry.at("name")] = entry.at("reason");
      }
    }
  }

  /// Every case whose name has `part` is skipped, for a reason that has `reason`.
  void expect_skipped(const std::string& part, const std::string& reason) const {
    EXPECT_THAT(measured, Not(HasSubstr(part)));
    int found = 0;
    for (const auto& [name, given] : skipped) {
      if (name.find(part) != std::string::npos) {
        EXPECT_THAT(given, HasSubstr(reason)) << name;
        ++found;
      }
    }
    EXPECT_GT(found, 0) << part;
  }

  std::string measured;
  std::map<std::string, std::string> skipped;
};

TEST_F(SyncHostile, OnOneCpuRacesAreSkippedAndTheRestEnds) {
  const ScopedAffinity one_cpu(std::vector{allowed_cpus().back()});
  const BothPrograms run;
  for (const char* race : {"/litmus/", "/card_race/", "/card_mark/", "/suspend/"}) {
    run.expect_skipped(race, "needs 2 CPUs");
  }
  EXPECT_THAT(run.measured, HasSubstr("fence/cost/method:signal/peers:1/peer_state:running"));
}

TEST_F(SyncHostile, RefusedMembarrierSkipsWhatNeedsIt) {
  for (const int error : {ENOSYS, EPERM, EINVAL}) {
    with_refusals({{SYS_membarrier, error}}, [] {
      const BothPrograms run;
      for (const char* part : {"cost/method:private", "cost/method:global", "cost/method:shared", "method:heavy",
                               "method:bare_membarrier", "/register/", "state_change/fences:asymmetric", "/latency/"}) {
        run.expect_skipped(part, "membarrier");
      }
      for (const char* part : {"cost/method:signal", "state_change/fences:symmetric", "handshake/freeze"}) {
        EXPECT_THAT(run.measured, HasSubstr(part));
      }
    });
  }
}

TEST_F(SyncHostile, RefusedMlockSkipsTheMprotectFence) {
  with_refusals({{SYS_mlock, EPERM}}, [] {
    const BothPrograms run;
    run.expect_skipped("cost/method:mprotect", "mlock");
    EXPECT_THAT(run.measured, HasSubstr("cost/method:signal"));
  });
}

TEST_F(SyncHostile, RefusedAffinitySkipsWhatIsPinned) {
  with_refusals({{SYS_sched_setaffinity, EPERM}}, [] {
    const BothPrograms run;
    run.expect_skipped("cost/method:local", "affinity");
    run.expect_skipped("/freeze/", "affinity");
  });
}

TEST_F(SyncHostile, ThreadsThatCannotStartAreASkip) {
  with_refusals({{SYS_clone3, EAGAIN}}, [] {
    const BothPrograms run;
    run.expect_skipped("cost/method:local", "limit on memory or threads");
    run.expect_skipped("/freeze/", "limit on memory or threads");
  });
}

TEST_F(SyncHostile, AbsurdThreadCountsAreSkipped) {
  const BothPrograms run({"--set=threads=100000", "--benchmark_filter=threads:"});
  EXPECT_THAT(run.measured, IsEmpty());
  run.expect_skipped("/cost/", "threads");
  run.expect_skipped("/latency/", "100000 threads");
}

}  // namespace
}  // namespace vmcost::test
