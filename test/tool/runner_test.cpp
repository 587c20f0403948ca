// The runner against scripted benchmark programs.
#include <gmock/gmock.h>

#include "support/exit_code.hpp"
#include "tool/runner/rounds.hpp"

namespace vmcost::tool {
namespace {

using namespace std::chrono_literals;
using support::InputError;
using support::ProcessResult;
using support::ProcessSpec;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string flag(const ProcessSpec& spec, const std::string& name) {
  const auto word = std::ranges::find_if(spec.argv, [&](const auto& one) { return one.starts_with(name + '='); });
  return word == spec.argv.end() ? "" : word->substr(name.size() + 1);
}

ProcessResult measured(const std::string& name, int time = 1) {
  return {.out = R"({"context": {}, "benchmarks": [{"name": ")" + name +
                 R"(", "run_type": "iteration", "real_time": )" + std::to_string(time) + R"(, "time_unit": "ns"}]})",
          .elapsed = 2s};
}

/// A program with the cases `a` and `b`, and `c`, which cannot run.
struct Scripted {
  std::vector<std::string> started;
  std::function<ProcessResult(const std::string& job)> exception = [](const auto&) { return ProcessResult(); };
  std::string missing_allocator;

  Launcher launch = [this](const ProcessSpec& spec, std::chrono::nanoseconds) -> ProcessResult {
    const std::string allocator = flag(spec, "--allocator");
    if (allocator == missing_allocator) {
      return {.code = 2, .err = "bench: it is not installed\n"};
    }
    if (spec.argv[1] == "--describe") {
      return {.out =
                  R"({"context": {"allocator_label": ")" + allocator + R"("}, "questions": [{"name": "q"}], "cases": [
        {"name": "a", "question": "q", "seconds": 1, "memory_bytes": 10},
        {"name": "b", "question": "q", "seconds": 3, "memory_bytes": 20},
        {"name": "c", "question": "q", "seconds": 9, "memory_bytes": 99, "skipped": "too large"}]})"};
    }
    started.push_back(flag(spec, "--case") + allocator);
    const ProcessResult special = exception(started.back());
    return special.succeeded() ? measured(flag(spec, "--case"), static_cast<int>(started.size())) : special;
  };

  Plan plan(std::size_t rounds) const {
    return make_plan({"bench"}, {.allocators = {"X", "Y"}, .rounds = rounds}, launch);
  }
};

TEST(Plan, EstimatesOnlyWhatWillRun) {
  const Plan plan = Scripted().plan(5);
  EXPECT_EQ(plan.estimate(), 40s);
  EXPECT_EQ(plan.peak_memory(), 20U);
}

TEST(Plan, AMissingAllocatorIsLeftOutOnlyIfNobodyAskedForIt) {
  const Scripted program{.missing_allocator = "jemalloc"};
  const Plan plan = make_plan({"bench"}, {}, program.launch);
  EXPECT_EQ(plan.lanes.size(), 2U);
  ASSERT_EQ(plan.left_out.size(), 1U);
  EXPECT_EQ(plan.left_out[0].reason, "it is not installed");
  EXPECT_THROW(make_plan({"bench"}, {.allocators = {"glibc", "jemalloc"}}, program.launch), InputError);
}

TEST(Plan, TwoAllocatorsMayNotShareAFile) {
  EXPECT_THAT([] { make_plan({"bench"}, {.allocators = {"X", "X"}}, Scripted().launch); },
              ThrowsMessage<InputError>(HasSubstr("LABEL=SPEC")));
}

TEST(Rounds, RotateThroughCasesAndAllocatorsAndBecomeRepetitions) {
  Scripted program;
  const auto runs = run_rounds(program.plan(2), {}, program.launch);
  EXPECT_THAT(program.started, ElementsAre("aX", "aY", "bY", "bX", "aY", "aX", "bX", "bY"));
  EXPECT_THAT(runs[0].find("a")->find(real_time)->values, ElementsAre(1, 6));
  EXPECT_THAT(runs[1].find("b")->find(real_time)->values, ElementsAre(3, 8));
  EXPECT_EQ(runs[1].find("c")->reason, "too large");
  EXPECT_FALSE(runs[0].context.find(incomplete_key));
}

TEST(Rounds, AFailedCaseIsNotTriedAgainAndTheOthersGoOn) {
  Scripted program;
  program.exception = [](const std::string& job) {
    return job == "aX" ? ProcessResult{.end = ProcessResult::End::signalled, .code = 11} : ProcessResult();
  };
  const auto runs = run_rounds(program.plan(3), {}, program.launch);
  EXPECT_EQ(std::ranges::count(program.started, "aX"), 1);
  EXPECT_EQ(runs[0].find("a")->status, Status::error);
  EXPECT_THAT(runs[0].find("a")->reason, HasSubstr("signal 11"));
  EXPECT_EQ(runs[0].find("b")->rounds(), 3U);
  EXPECT_EQ(runs[1].find("a")->rounds(), 3U);
}

TEST(Rounds, AnInterruptKeepsWhatWasFinishedAndBlamesNoCase) {
  Scripted program;
  program.exception = [](const std::string& job) {
    return job == "bX" ? ProcessResult{.end = ProcessResult::End::interrupted} : ProcessResult();
  };
  const auto runs = run_rounds(program.plan(3), {}, program.launch);
  EXPECT_EQ(program.started.size(), 4U);
  EXPECT_EQ(runs[0].find("b"), nullptr);
  EXPECT_EQ(runs[1].find("b")->rounds(), 1U);
  EXPECT_EQ(runs[0].context.find(incomplete_key), "true");
}

TEST(Rounds, TimeLeftComesFromTheRoundsSoFar) {
  Scripted program;
  std::vector<double> left;
  run_rounds(program.plan(2), {.starting = [&](const Step& step) { left.push_back(step.left.count()); }},
             program.launch);
  EXPECT_EQ(left.front(), 16);
  EXPECT_THAT(std::vector(left.begin() + 4, left.end()), ElementsAre(8, 6, 4, 2));
}

Case outcome_of(const ProcessResult& process) {
  return run_case({.info = {.name = "a"}}, [&](const auto&, auto) { return process; }).result;
}

TEST(RunCase, NothingButACleanExitWithTheCaseIsAMeasurement) {
  EXPECT_EQ(outcome_of(measured("a")).status, Status::measured);
  EXPECT_EQ(outcome_of(measured("other")).status, Status::error);
  EXPECT_EQ(outcome_of({.out = "{\"context\": "}).status, Status::error);
  EXPECT_EQ(outcome_of({}).status, Status::error);
  EXPECT_EQ(outcome_of({.code = 3, .out = measured("a").out}).status, Status::error);
  EXPECT_EQ(outcome_of({.code = 1, .out = measured("a").out, .err = "first\nlast\n"}).reason,
            "exited with code 1: last");
}

TEST(RunCase, ASkipFoundOnlyWhenRunningKeepsItsReason) {
  const Case result = outcome_of({.code = 3, .out = R"({"benchmarks": [], "context": {"vmcost_format": "1",
                                                       "skipped": [{"name": "a", "reason": "refused"}]}})"});
  EXPECT_EQ(result.status, Status::skipped);
  EXPECT_EQ(result.reason, "refused");
}

TEST(RunCase, AForeignCaseIsSelectedByItsExactName) {
  const CaseRequest request{.info = {.program = "bench", .name = "BM<a[1], b*>/1.5", .foreign = true},
                            .selection = {.min_time = 20ms}};
  EXPECT_THAT(case_command(request),
              ElementsAre("bench", R"(--benchmark_filter=^BM<a\[1], b\*>/1\.5$)", "--benchmark_min_time=0.02"));
}

/// Describes two programs, each with one case and the given entries in `unaccepted`.
void describe_two(const std::string& first, const std::string& second) {
  describe_suite({"first", "second"}, {}, "", [&](const ProcessSpec& spec, auto) {
    return ProcessResult{.out = R"({"context": {}, "cases": [{"name": "a", "question": "q"}], "unaccepted": [)" +
                                (spec.argv[0] == "first" ? first : second) + "]}"};
  });
}

TEST(Catalog, ASettingIsWrongOnlyIfNoProgramTakesIt) {
  const std::string no_axis = R"({"axis": "method", "value": "stor", "axis_known": false, "choices": ["size"]})";
  const std::string no_value = R"({"axis": "method", "value": "stor", "axis_known": true, "choices": ["store"]})";
  const std::string other_value = R"({"axis": "method", "value": "local", "axis_known": true, "choices": ["store"]})";
  EXPECT_NO_THROW(describe_two(no_axis, ""));
  EXPECT_NO_THROW(describe_two(no_value, other_value));
  EXPECT_THAT([&] { describe_two(no_axis, no_axis); }, ThrowsMessage<InputError>(HasSubstr("unknown axis 'method'")));
  EXPECT_THAT([&] { describe_two(no_axis, no_value); }, ThrowsMessage<InputError>(HasSubstr("did you mean 'store'?")));
}

}  // namespace
}  // namespace vmcost::tool
