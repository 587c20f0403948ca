#include "tool/topics/scorecard.hpp"

#include <gmock/gmock.h>

#include "support/text.hpp"
#include "text/writers.hpp"
#include "tool/invented_runs.hpp"

namespace vmcost::tool {
namespace {

using invented::about;
using invented::measured;
using invented::run_of;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

CaseResult churn(double time, const std::string& threads = "1", double spread = 0.04) {
  return measured("heap/churn/sizes:small/threads:" + threads, {{"real_time", about(time, spread)}});
}

CaseResult reuse(double time) {
  return measured("release/reuse/source:heap/strategy:direct/free_on:same/siblings:1/size:8MiB",
                  {{"real_time", about(time)}});
}

CaseResult large_free(double stall, double returned) {
  return measured("release/stall/source:heap/strategy:direct/bystander:mmap/pages:small/size:64MiB/threads:1",
                  {{"real_time", about(5e6)}, {"stall_max_ns", about(stall)}, {"returned_ratio", about(returned, 0)}});
}

/// Unwrapped, unless a width is given.
std::string card(const std::vector<Run>& runs, std::size_t width = 1000) {
  std::vector<std::string> labels(runs.size());
  std::ranges::transform(runs, labels.begin(), &Run::label);
  return to_terminal(scorecard(rank_runs(runs), labels), width);
}

TEST(Scorecard, GivesEachFigureItsFactorAndEachWinnerItsPrice) {
  const std::string text = card({run_of("two", {churn(30), reuse(1e4)}), run_of("one", {churn(10), reuse(2e6)})});
  EXPECT_THAT(text, ContainsRegex("^ +two +one\n"));
  EXPECT_THAT(text, ContainsRegex("\nsmall blocks +30.0 ns +3.0× +10.0 ns +best\n"));
  EXPECT_THAT(text, HasSubstr("one is best at small blocks. It loses at reuse of 8 MiB (200×)."));
  EXPECT_THAT(text, HasSubstr("two is best at reuse of 8 MiB. It loses at small blocks (3.0×)."));
  EXPECT_THAT(text, ContainsRegex("Of the [0-9]+ costs, 2 could be ranked"));
}

TEST(Scorecard, ADifferenceWithinTheNoiseIsATie) {
  const std::string text = card({run_of("one", {churn(10, "1", 0.5)}), run_of("two", {churn(14, "1", 0.5)})});
  EXPECT_THAT(text, ContainsRegex("10.0 ns +tie +14.0 ns +tie\n"));
  EXPECT_THAT(text, HasSubstr("one is clearly best at nothing"));
  EXPECT_THAT(card({run_of("one", {churn(10, "1", 0.5)}), run_of("two", {churn(20, "1", 0.5)})}),
              ContainsRegex("20.0 ns +2.0×\\?\n.*two is clearly best at nothing. It clearly loses nowhere."));
}

TEST(Scorecard, AnAllocatorThatReturnsNothingPaysForItsShortStall) {
  EXPECT_THAT(card({run_of("one", {large_free(5e6, 1)}), run_of("hoarder", {large_free(2e3, 0)})}),
              HasSubstr("hoarder is best at stall of freeing 64 MiB. It loses at return of 64 MiB to OS (>20×)."));
}

TEST(Scorecard, AFactorDoesNotRestOnWhichNegligibleStallWasTheShortest) {
  EXPECT_THAT(card({run_of("one", {large_free(5e6, 1)}), run_of("two", {large_free(5e4, 1)}),
                    run_of("three", {large_free(500, 1)})}),
              ContainsRegex("5.00 ms +>100× +50.0 us +tie +500 ns +tie\n"));
}

TEST(Scorecard, WhatWasNotMeasuredIsNeitherBestNorANumber) {
  EXPECT_THAT(card({run_of("one", {churn(10)}), run_of("two", {churn(30)}), run_of("three", {})}),
              ContainsRegex("3.0× +-\n"));
  EXPECT_EQ(card({run_of("one", {churn(10)})}), "");
}

TEST(Scorecard, PrefersTheUsualCaseAndNamesAnyOther) {
  EXPECT_THAT(card({run_of("one", {churn(10, "4")}), run_of("two", {churn(30, "4")})}),
              HasSubstr("small blocks (threads:4)"));
  EXPECT_THAT(card({run_of("one", {churn(10, "4"), churn(20)}), run_of("two", {churn(30, "4"), churn(80)})}),
              ContainsRegex("small blocks +20.0 ns"));
}

TEST(Scorecard, FourAllocatorsFitOneTableAndEightFitThePage) {
  std::vector<tool::Run> runs;
  for (const char* label : {"glibc", "jemalloc", "mimalloc", "tcmalloc", "e", "f", "g", "h"}) {
    const double scale = runs.empty() ? 1 : 1234;
    const CaseResult kept = measured("release/retention/size:32MiB/survivors:16/activity:light/idle:10ms",
                                     {{"idle_held_bytes", about(scale * 1.2e6)}});
    runs.push_back(run_of(label, {churn(scale * 10), kept}));
  }
  EXPECT_THAT(card({runs.begin(), runs.begin() + 4}, page_width),
              ContainsRegex("glibc +jemalloc +mimalloc +tcmalloc\n"));
  const std::string text = card(runs, page_width);
  EXPECT_THAT(text, ContainsRegex(" h\n"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
  for (const std::string& line : support::split(text, '\n')) {
    EXPECT_LE(display_width(line), page_width);
  }
}

}  // namespace
}  // namespace vmcost::tool
