#include <gmock/gmock.h>

#include "fake_subject.hpp"
#include "support/exit_code.hpp"
#include "tool/results/conditions.hpp"
#include "tool/runner/plan.hpp"

namespace vmcost::tool {
namespace {

using namespace std::chrono_literals;
using support::InputError;
using testing::AnyOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Subjects with the cases `a` and `b`, and `c`, which cannot run. A job is named by its case and its label, and its
/// time is its place among the jobs that were started.
class Runner : public testing::Test {
 protected:
  Plan plan_of(const RunSettings& settings) {
    return make_plan(settings, [this](const std::string& allocator) {
      if (allocator == "jemalloc") {
        throw InputError("it is not installed");
      }
      const std::vector<CaseInfo> cases{{.name = "a", .memory_bytes = 10, .estimate = 1s},
                                        {.name = "b", .memory_bytes = 20, .estimate = 3s, .uses_allocator = false},
                                        {.name = "c", .memory_bytes = 99, .estimate = 9s, .skipped = "too large"}};
      return std::make_unique<FakeSubject>(cases, [this, allocator](const CaseInfo& info) {
        started.push_back(info.name + allocator[0]);
        Outcome outcome{.result = {.name = info.name}, .elapsed = 2s};
        outcome.result.metrics["real_time"].values = {static_cast<double>(started.size())};
        change(started.back(), outcome.result);
        return outcome;
      });
    });
  }

  std::vector<tool::Run> run(std::size_t rounds, const RoundEvents& events = {}) {
    Plan plan = plan_of({.allocators = {"X=glibc", "Y=glibc"}, .rounds = rounds});
    return run_rounds(plan, events);
  }

  std::string cases_started() const {
    std::string cases;
    std::ranges::transform(started, std::back_inserter(cases), [](const std::string& job) { return job[0]; });
    return cases;
  }

  Words started;
  std::function<void(const std::string& job, CaseResult& result)> change = [](const std::string&, CaseResult&) {};
};

TEST_F(Runner, EstimatesOnlyWhatWillRun) {
  const Plan plan = plan_of({.allocators = {"glibc", "mimalloc"}, .rounds = 5});
  EXPECT_EQ(plan.estimate(), 40s);
  EXPECT_EQ(plan.peak_memory(), 20U);
}

TEST_F(Runner, AMissingAllocatorIsLeftOutOnlyIfNobodyAskedForIt) {
  const Plan plan = plan_of({});
  EXPECT_EQ(plan.lanes.size(), 2U);
  ASSERT_EQ(plan.left_out.size(), 1U);
  EXPECT_EQ(plan.left_out[0].reason, "it is not installed");
  EXPECT_THROW(plan_of({.allocators = {"glibc", "jemalloc"}}), InputError);
}

TEST_F(Runner, TwoAllocatorsMayNotShareAFile) {
  EXPECT_THAT([&] { plan_of({.allocators = {"glibc", "glibc"}}); }, ThrowsMessage<InputError>(HasSubstr("LABEL=SPEC")));
}

TEST_F(Runner, EveryCaseHasOneRoundBeforeAnyHasTheNextAndRoundsBecomeRepetitions) {
  const auto runs = run(2);
  EXPECT_EQ(cases_started(), "aabbaabb");
  EXPECT_THAT(runs[0].find("a")->find("real_time")->values, ElementsAre(AnyOf(1, 2), AnyOf(5, 6)));
  EXPECT_THAT(runs[1].find("b")->find("real_time")->values, ElementsAre(AnyOf(3, 4), AnyOf(7, 8)));
  EXPECT_EQ(runs[1].find("c")->reason, "too large");
  EXPECT_FALSE(runs[0].context.find(incomplete_key));
}

TEST_F(Runner, AFailedCaseIsNotTriedAgainAndTheOthersGoOn) {
  change = [](const std::string& job, CaseResult& result) {
    if (job == "aX") {
      result = {.name = "a", .status = Status::error, .reason = "crashed"};
    }
  };
  const auto runs = run(3);
  EXPECT_EQ(std::ranges::count(started, "aX"), 1);
  EXPECT_EQ(runs[0].find("a")->status, Status::error);
  EXPECT_EQ(runs[0].find("a")->reason, "crashed");
  EXPECT_EQ(runs[0].find("b")->rounds(), 3U);
  EXPECT_EQ(runs[1].find("a")->rounds(), 3U);
}

TEST_F(Runner, AnInterruptKeepsWhatWasFinishedAndBlamesNoCase) {
  change = [&](const std::string& /*job*/, CaseResult& /*result*/) {
    if (started.size() == 4) {
      throw Interruption();
    }
  };
  const auto runs = run(3);
  const std::size_t finished = started.at(2) == "bX" ? 0 : 1;
  EXPECT_EQ(started.size(), 4U);
  EXPECT_EQ(runs[1 - finished].find("b"), nullptr);
  EXPECT_EQ(runs[finished].find("b")->rounds(), 1U);
  EXPECT_EQ(runs[0].context.find(incomplete_key), "true");
}

TEST_F(Runner, ADisturbedRoundIsRecordedAndCostsNoMoreTime) {
  change = [](const std::string& /*job*/, CaseResult& result) { result.metrics["disturbed"].values = {1}; };
  const auto runs = run(3);
  EXPECT_EQ(started.size(), 12U);
  EXPECT_THAT(runs[1].find("b")->find("disturbed")->values, ElementsAre(1, 1, 1));
}

TEST_F(Runner, TheDefaultAllocatorsShareACaseWithoutMallocAndSaySo) {
  Plan plan = plan_of({.rounds = 2});
  EXPECT_EQ(plan.estimate(), 10s);
  const auto runs = run_rounds(plan);
  EXPECT_EQ(cases_started(), "aabaab");
  EXPECT_THAT(runs[1].find("b")->find("real_time")->values, ElementsAre(3, 6));
  EXPECT_EQ(runs[1].context.find(shared_key), "glibc");
  EXPECT_FALSE(runs[0].context.find(shared_key));
}

TEST_F(Runner, TimeLeftComesFromTheRoundsSoFar) {
  std::vector<double> left;
  run(2, {.starting = [&](const Step& step) { left.push_back(step.left.count()); }});
  EXPECT_EQ(left.front(), 16);
  EXPECT_THAT(std::vector(left.begin() + 4, left.end()),
              ElementsAre(8, testing::DoubleNear(7.6, 0.1), testing::DoubleNear(6.9, 0.1), 3.1875));
}

}  // namespace
}  // namespace vmcost::tool
