// Beside a busy process, a verdict is true or is withheld with its cause.
#include <gmock/gmock.h>

#include "tool/comparison/gate.hpp"
#include "tool/comparison/paired.hpp"
#include "tool/comparison/stored.hpp"
#include "tool/invented_runs.hpp"

namespace vmcost::tool {
namespace {

using support::ExitCode;
using testing::HasSubstr;

constexpr double slice = 4e6;

/// In the first `busy` rounds, the bystander waited out another process's slice.
CaseResult watched(double stall, std::size_t busy, std::size_t rounds = 5) {
  CaseResult entry{.name = "watched"};
  for (std::size_t round = 0; round < rounds; ++round) {
    const double wait = round < busy ? slice : 0;
    entry.metrics["stall_max_ns"].add(round, (stall * (1 + (0.01 * static_cast<double>(round % 3)))) + wait);
    entry.metrics["disturbed"].add(round, round < busy ? 1 : 0);
  }
  return entry;
}

Comparison stored(const CaseResult& before, const CaseResult& after) {
  return compare_stored({{invented::run_of("glibc", {before})}}, {{invented::run_of("glibc", {after})}},
                        {.threshold = 0.1, .confidence = 0.95})
      .comparisons.at(0);
}

Comparison paired(const CaseResult& before, const CaseResult& after) {
  return compare_paired({"watched", "stall_max_ns"}, &before, &after, {.threshold = 0.03, .confidence = 0.99}, 0.01)
      .row;
}

void expect_withheld(const Comparison& row, const std::string& side) {
  EXPECT_EQ(row.verdict, Verdict::inconclusive);
  EXPECT_THAT(row.note, HasSubstr(side + " was disturbed by other work"));
  EXPECT_EQ(apply_gate({.comparisons = {row}}).code, ExitCode::failed);
}

TEST(Disturbance, AStoredRunThatWasBusyThroughoutGetsNoVerdict) {
  expect_withheld(stored(watched(2e5, 0), watched(2e5, 5)), "the candidate");
  expect_withheld(stored(watched(2e5, 3), watched(2e6, 0)), "the baseline");
  expect_withheld(stored(watched(2e5, 5), watched(2e6, 5)), "each side");
}

TEST(Disturbance, TheCasesThatCanTellSpeakForTheirRun) {
  const auto row = [](std::size_t busy) {
    const auto run = [](double time, std::size_t rounds) {
      const CaseResult blind = invented::measured("blind", {{"real_time", invented::about(time)}});
      return StoredRuns{{invented::run_of("glibc", {blind, watched(2e8, rounds)})}};
    };
    return compare_stored(run(1, 0), run(2, busy), {.threshold = 0.1, .confidence = 0.95}).comparisons.at(0);
  };
  EXPECT_EQ(row(0).verdict, Verdict::worse);
  expect_withheld(row(5), "the candidate");
}

TEST(Disturbance, ACandidateThatPassesInSpiteOfItHasPassed) {
  EXPECT_EQ(apply_gate({.comparisons = {stored(watched(2e8, 0), watched(2e8, 5))}}).code, ExitCode::done);
}

TEST(Disturbance, TheUndisturbedRoundsGiveTheTrueRatio) {
  const Comparison pair = paired(watched(2e5, 8, 20), watched(2e6, 3, 20));
  for (const Comparison& row : {compare_rounds(watched(2e5, 2), watched(2e6, 1), "stall_max_ns"), pair}) {
    EXPECT_EQ(row.verdict, Verdict::worse);
    EXPECT_NEAR(row.ratio.value_or(0), 10, 0.1);
  }
  EXPECT_EQ(pair.baseline_samples, 12);
}

TEST(Disturbance, TooFewUndisturbedPairsGiveNoVerdict) {
  expect_withheld(paired(watched(2e5, 17, 20), watched(2e6, 17, 20)), "each side");
}

}  // namespace
}  // namespace vmcost::tool
