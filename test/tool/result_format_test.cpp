#include <gmock/gmock.h>

#include "tool/results/read.hpp"
#include "tool/results/write.hpp"

namespace vmcost::tool {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

void expect_whole_format_1(const tool::Run& run) {
  EXPECT_TRUE(run.from_vmcost());
  EXPECT_EQ(run.label(), "eager");
  EXPECT_EQ(run.context.values.size(), 10U);
  EXPECT_EQ(run.context.find("allocator_options"), "dirty_decay_ms=0");
  EXPECT_EQ(run.context.find("num_cpus"), "2");
  ASSERT_EQ(run.cases.size(), 3U);

  const CaseResult& stall = run.cases[0];
  EXPECT_EQ(stall.status, Status::measured);
  ASSERT_EQ(stall.metrics.size(), 4U);
  EXPECT_THAT(stall.find("real_time")->values, ElementsAre(3.0e6, 3.4e6, 3.1e6));
  EXPECT_EQ(stall.typical("stall_max_ns"), 2.9e6);
  EXPECT_EQ(stall.typical("returned_ratio"), 1);
  EXPECT_EQ(stall.find("samples")->total(), 12);
  ASSERT_EQ(stall.traces.size(), 1U);
  EXPECT_EQ(stall.traces[0].span_ns, 4e6);
  EXPECT_EQ(stall.traces[0].release_ns, 3e6);
  EXPECT_EQ(stall.traces[0].drain_ns, 3.5e6);
  EXPECT_THAT(stall.traces[0].latency_ns, ElementsAre(900, 2.8e6, 1100));
  EXPECT_THAT(stall.traces[0].idle_latency_ns, ElementsAre(800, 950, 870));

  EXPECT_EQ(run.cases[1].status, Status::error);
  EXPECT_EQ(run.cases[1].reason, "killed by signal 11");
  EXPECT_TRUE(run.cases[1].metrics.empty());
  EXPECT_EQ(run.cases[2].status, Status::skipped);
  EXPECT_EQ(run.cases[2].reason, "membarrier is refused");
}

// Users keep result files for years. Never edit this fixture: add another for a new format.
TEST(ResultFormat, Format1OpensWhole) { expect_whole_format_1(read_run(VMCOST_TEST_DATA "/format-1.json")); }

TEST(ResultFormat, WritingLosesNothing) {
  const std::string written = to_json(read_run(VMCOST_TEST_DATA "/format-1.json"));
  expect_whole_format_1(parse_run(written, "written.json"));
  EXPECT_THAT(written, HasSubstr(R"("num_cpus": 2,)"));
  EXPECT_THAT(written, HasSubstr("manual_time_stddev"));
}

CaseResult one_round(double time) { return {.name = "a", .metrics = {{"real_time", {{time}}}}}; }

TEST(ResultFormat, ACounterAbsentFromOneRoundStaysWithItsOwnRounds) {
  CaseResult second = one_round(2);
  second.metrics["faults"].values = {7};
  tool::Run run;
  run.add(one_round(1));
  run.add(second);
  run.add(one_round(3));

  const CaseResult read = parse_run(to_json(run), "a.json").cases.at(0);
  EXPECT_EQ(read.rounds(), 3U);
  EXPECT_THAT(read.find("faults")->values, ElementsAre(7));
  EXPECT_EQ(read.find("faults")->round_of(0), 1U);
}

TEST(ResultFormat, ARoundWithoutAnyFigureHasNoRow) {
  CaseResult entry = one_round(1);
  entry.metrics["real_time"].add(2, 3);
  EXPECT_EQ(parse_run(to_json({.cases = {entry}}), "a.json").cases.at(0).rounds(), 2U);
}

TEST(ResultFormat, AFailedRoundMarksTheCaseAndGetsNoAggregates) {
  tool::Run run;
  run.add(one_round(1));
  run.add({.name = "a", .status = Status::error, .reason = "hung"});
  run.add(one_round(3));

  EXPECT_THAT(to_json(run), Not(HasSubstr("a_mean")));
  const CaseResult read = parse_run(to_json(run), "a.json").cases.at(0);
  EXPECT_EQ(read.status, Status::error);
  EXPECT_EQ(read.reason, "hung");
  EXPECT_THAT(read.find("real_time")->values, ElementsAre(1, 3));
}

TEST(ResultFormat, AMeasurementOutranksASkip) {
  tool::Run run;
  run.add({.name = "a", .status = Status::skipped, .reason = "no memory"});
  run.add(one_round(1));
  run.add({.name = "a", .status = Status::skipped, .reason = "no memory"});
  EXPECT_EQ(run.cases.at(0).status, Status::measured);
}

}  // namespace
}  // namespace vmcost::tool
