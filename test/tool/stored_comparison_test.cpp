#include <gmock/gmock.h>

#include "tool/comparison/gate.hpp"
#include "tool/comparison/stored.hpp"

namespace vmcost::tool {
namespace {

using support::ExitCode;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using Values = std::vector<double>;

CaseResult measured(std::string name, const std::map<std::string, Values>& metrics) {
  CaseResult result{.name = std::move(name)};
  for (const auto& [metric, values] : metrics) {
    result.metrics[metric].values = values;
  }
  return result;
}

CaseResult timed(std::string name, double scale = 1) {
  return measured(std::move(name), {{"real_time", {100 * scale, 101 * scale, 99 * scale, 102 * scale, 100 * scale}}});
}

Run run_of(std::vector<CaseResult> cases, const std::string& label = "glibc", const std::string& folder = "") {
  Run run{.file = folder + "/" + label + ".json", .cases = std::move(cases)};
  run.context.set("allocator_label", label);
  return run;
}

Criteria criteria(const std::string& metrics = "") {
  Criteria chosen{.threshold = 0.1, .confidence = 0.95};
  if (!metrics.empty()) {
    chosen.metrics.add(metrics);
  }
  return chosen;
}

ComparisonSet compare(std::vector<CaseResult> before, std::vector<CaseResult> after, const std::string& metrics = "") {
  return compare_stored({{run_of(std::move(before))}}, {{run_of(std::move(after))}}, criteria(metrics));
}

ComparisonSet compare_folders(std::vector<Run> before, std::vector<Run> after) {
  return compare_stored({std::move(before), true}, {std::move(after), true}, criteria());
}

std::vector<std::string> verdicts(const ComparisonSet& set) {
  std::vector<std::string> found;
  std::ranges::transform(set.comparisons, std::back_inserter(found),
                         [](const Comparison& row) { return std::string(name_of(row.verdict)); });
  return found;
}

Comparison compare_metric(const std::string& metric, const Values& before, const Values& after,
                          const std::string& name = "a") {
  return compare({measured(name, {{metric, before}})}, {measured(name, {{metric, after}})}, metric).comparisons.at(0);
}

TEST(StoredComparison, TheRatioIsOfTheMediansAndTheIntervalOfTheRanges) {
  const Comparison row = compare_metric("real_time", {10, 9, 11}, {20, 18, 27});
  EXPECT_DOUBLE_EQ(row.ratio.value_or(0), 2);
  EXPECT_NEAR(row.interval.value_or(Interval{}).low, 18.0 / 11, 1e-9);
  EXPECT_NEAR(row.interval.value_or(Interval{}).high, 3, 1e-9);
}

TEST(StoredComparison, AHistorysRangeLeavesOutItsOutermostRuns) {
  std::vector<tool::Run> history;
  for (const double time : {100, 104, 96, 900, 10, 100}) {
    history.push_back(run_of({measured("a", {{"real_time", {time}}})}));
  }
  const Comparison row = compare_folders(history, {run_of({measured("a", {{"real_time", {120}}})})}).comparisons.at(0);
  EXPECT_NEAR(row.interval.value_or(Interval{}).low, 120.0 / 104, 1e-9);
  EXPECT_NEAR(row.interval.value_or(Interval{}).high, 120.0 / 96, 1e-9);
}

TEST(StoredComparison, AFilterChoosesCasesWithOrWithoutTheirSuffix) {
  const StoredRuns runs{{run_of({timed("a/iterations:1/manual_time"), timed("a+b")})}};
  const auto names = [&](const std::string& pattern) {
    Criteria chosen = criteria();
    chosen.filter = CaseFilter(pattern);
    std::string found;
    for (const Comparison& row : compare_stored(runs, runs, chosen).comparisons) {
      found += row.name.substr(0, 3);
    }
    return found;
  };
  EXPECT_EQ(names("^a$"), "a/i");
  EXPECT_EQ(names("-manual_time"), "a+b");
  EXPECT_EQ(names(CaseFilter::pattern_for({"a+b"})), "a+b");
  EXPECT_THROW(names("z"), support::InputError);
  EXPECT_THROW(names("("), support::InputError);
}

TEST(StoredComparison, GivesEachVerdictAndGatesOnWorse) {
  const auto set = compare({timed("a"), timed("b"), timed("c")}, {timed("a", 2), timed("b", 0.5), timed("c", 1.05)});
  EXPECT_THAT(verdicts(set), ElementsAre("worse", "better", "same"));
  EXPECT_EQ(apply_gate(set).code, ExitCode::regression);
  EXPECT_EQ(apply_gate(compare({timed("a")}, {timed("a", 0.5), timed("b")})).code, ExitCode::done);
}

TEST(StoredComparison, AnAbsentCaseNeverVanishesAndOutranksARegression) {
  const auto skipped = [](const char* name) {
    return CaseResult{.name = name, .status = Status::skipped, .reason = "no memory"};
  };
  const auto set = compare(
      {timed("slow"), timed("skip"), timed("fail"), skipped("both"), timed("gone")},
      {timed("slow", 2), skipped("skip"), {.name = "fail", .status = Status::error}, skipped("both"), timed("new")});
  EXPECT_THAT(verdicts(set), ElementsAre("worse", "missing", "error", "skipped", "new", "missing"));
  EXPECT_EQ(set.comparisons[1].note, "skipped in the candidate: no memory");
  EXPECT_EQ(apply_gate(set).code, ExitCode::failed);
  EXPECT_EQ(apply_gate(compare({timed("a"), skipped("b")}, {timed("a"), skipped("b")})).code, ExitCode::done);
}

TEST(StoredComparison, AFailureOfBothSidesIsNotLaidOnTheCandidate) {
  const CaseResult broken{.name = "a", .status = Status::error, .reason = "crashed"};
  EXPECT_EQ(compare({broken}, {broken}).comparisons.at(0).note, "failed in both sides: crashed");
}

TEST(StoredComparison, TooFewSamplesGiveTheRatioAndJudgeNothing) {
  const auto set = compare({measured("a", {{"real_time", {1, 1}}, {"violations", {0, 0}}})},
                           {measured("a", {{"real_time", {9, 9}}, {"violations", {0, 0}}})});
  EXPECT_THAT(verdicts(set), ElementsAre("inconclusive", "same"));
  EXPECT_DOUBLE_EQ(set.comparisons[0].ratio.value_or(0), 9);
  EXPECT_FALSE(set.comparisons[0].interval);
  EXPECT_EQ(apply_gate(set).code, ExitCode::failed);
}

TEST(StoredComparison, AStepInTheHistoryIsNotTakenForNoise) {
  std::vector<tool::Run> history;
  for (const double scale : {2.0, 2.1, 1.9, 2.05, 1.95, 2.0, 1.0, 1.02, 0.98, 1.01, 0.99}) {
    history.push_back(run_of({timed("a", scale)}));
  }
  const Comparison row = compare_folders(history, {run_of({timed("a", 2)})}).comparisons.at(0);
  EXPECT_EQ(row.verdict, Verdict::worse);
  EXPECT_EQ(row.note, "against the 5 runs since the baseline last shifted");
}

TEST(StoredComparison, AViolationThatWasRepairedExcusesNoNewOne) {
  const auto race = [](double violations) { return run_of({measured("a", {{"violations", {violations}}})}); };
  EXPECT_THAT(verdicts(compare_folders({race(9), race(0), race(0)}, {race(1)})), ElementsAre("worse"));
  EXPECT_THAT(verdicts(compare_folders({race(0), race(0), race(9)}, {race(1)})), ElementsAre("inconclusive"));
  EXPECT_THAT(verdicts(compare_folders({race(0)}, {race(1), race(0)})), ElementsAre("worse"));
}

TEST(StoredComparison, ACaseThatWasAlreadySkippedLastTimeIsNotMissing) {
  const tool::Run skipped = run_of({{.name = "a", .status = Status::skipped}});
  EXPECT_THAT(verdicts(compare_folders({run_of({timed("a")}), skipped}, {skipped})), ElementsAre("skipped"));
  EXPECT_THAT(verdicts(compare_folders({skipped, run_of({timed("a")})}, {skipped})), ElementsAre("missing"));
}

TEST(StoredComparison, CountersGoTheirOwnWayAlsoFromZero) {
  EXPECT_EQ(compare_metric("returned_ratio", {1, 0.99, 1}, {0, 0, 0.001}).verdict, Verdict::worse);
  EXPECT_EQ(compare_metric("returned_ratio", {0, 0, 0}, {1, 0.99, 1}).verdict, Verdict::better);
  EXPECT_EQ(compare_metric("returned_ratio", {0.001, 0.001, 0.001}, {0.01, 0.01, 0.01}).verdict, Verdict::same);
  EXPECT_EQ(compare_metric("faults", {0, 0, 0}, {0, 0, 0}).verdict, Verdict::same);
  EXPECT_EQ(compare_metric("faults", {0, 0, 0}, {0, 9, 0}).verdict, Verdict::inconclusive);
  EXPECT_EQ(compare_metric("faults", {0, 0, 0}, {512, 513, 512}).verdict, Verdict::worse);
  EXPECT_THAT(
      verdicts(compare({measured("a", {{"hits", {1, 1, 1}}})}, {measured("a", {{"hits", {2, 2, 2}}})}, "hits:higher")),
      ElementsAre("better"));
}

TEST(StoredComparison, OneViolationIsWorseUnlessTheCaseIsAControl) {
  const std::string sound = "fence/litmus/method:global";
  EXPECT_EQ(compare_metric("violations", {0}, {1}, sound).verdict, Verdict::worse);
  EXPECT_EQ(compare_metric("violations", {0}, {0}, sound).verdict, Verdict::same);
  EXPECT_EQ(compare_metric("violations", {1}, {0}, sound).verdict, Verdict::inconclusive);
  EXPECT_EQ(compare_metric("violations", {40}, {0}, sound).verdict, Verdict::better);
  EXPECT_EQ(compare_metric("violations", {3}, {5}, sound).verdict, Verdict::inconclusive);
  EXPECT_EQ(compare_metric("violations", {3}, {500}, sound).verdict, Verdict::worse);
  EXPECT_EQ(compare_metric("violations", {0}, {900}, "fence/litmus/method:local").verdict, Verdict::inconclusive);
}

TEST(StoredComparison, AMethodKnownToBeUnsoundFailsNoGateUnlessItWasSound) {
  const auto race = [](double sound, double violations) {
    return measured("a", {{"sound", {sound}}, {"violations", {violations}}});
  };
  EXPECT_THAT(verdicts(compare({race(0, 0)}, {race(0, 2)})), ElementsAre("inconclusive"));
  EXPECT_THAT(verdicts(compare({race(1, 0)}, {race(0, 2)})), ElementsAre("worse"));
}

TEST(StoredComparison, APretouchOfMemoryThatWasAlreadyBackedSaysSo) {
  const auto set = compare({measured("a", {{"real_time", {90, 91, 92}}, {"prebacked_ratio", {0}}})},
                           {measured("a", {{"real_time", {1, 1, 1}}, {"prebacked_ratio", {1}}})});
  EXPECT_EQ(set.comparisons.at(0).note, "only the candidate got memory that was already backed");
}

TEST(StoredComparison, EveryKeyCounterIsJudgedByDefault) {
  const auto held = [](double idle) {
    return measured("a", {{"held_bytes", {3e7, 3e7, 3e7}}, {"idle_held_bytes", {idle, idle, idle}}});
  };
  EXPECT_EQ(apply_gate(compare({held(1e6)}, {held(29e6)})).code, ExitCode::regression);
}

TEST(StoredComparison, MemoryCountsAsAlreadyBackedAsItDoesInFindings) {
  const auto touch = [](double share) {
    return measured("a", {{"real_time", {9, 9, 9}}, {"prebacked_ratio", {share}}});
  };
  EXPECT_THAT(compare({touch(0)}, {touch(0.3)}).comparisons.at(0).note, HasSubstr("already backed"));
  EXPECT_EQ(compare({touch(0.3)}, {touch(0.9)}).comparisons.at(0).note, "");
}

TEST(StoredComparison, OneRoundWithMoreThreadsThanCpusCountsAsItDoesInFindings) {
  const auto crew = [](double last) {
    return measured("a", {{"real_time", {9, 9, 9}}, {"oversubscribed", {0, 0, last}}});
  };
  EXPECT_EQ(compare({crew(0)}, {crew(1)}).comparisons.at(0).note, "only the candidate had more threads than CPUs");
}

TEST(StoredComparison, ACounterWithoutADirectionOnlyChanges) {
  const auto hits = [](const char* metrics) {
    return compare({measured("a", {{"hits", {9, 9, 9}}})}, {measured("a", {{"hits", {3, 3, 3}}})}, metrics);
  };
  EXPECT_THAT(verdicts(hits("all")), ElementsAre("changed"));
  EXPECT_THAT(hits("all").comparisons[0].note, HasSubstr("--metric hits:lower"));
  EXPECT_FALSE(hits("all").comparisons[0].in_doubt);
  EXPECT_TRUE(hits("hits").comparisons[0].in_doubt);
  EXPECT_EQ(compare_metric("DecodeRate", {9, 9, 9}, {3, 3, 3}).verdict, Verdict::worse);
  EXPECT_EQ(compare_metric("DecodeRate", {3, 3, 3}, {9, 9, 9}).verdict, Verdict::changed);
}

TEST(StoredComparison, ANegativeFigureHasNoRatio) {
  const Comparison row = compare_metric("balance", {-7, -7.1, -6.9}, {-21, -21.1, -20.9});
  EXPECT_EQ(row.verdict, Verdict::changed);
  EXPECT_FALSE(row.ratio || row.interval);
}

TEST(StoredComparison, AnUnknownMetricSuggestsAKnownOne) {
  EXPECT_THAT([] { compare({timed("a")}, {timed("a")}, "realtime"); },
              testing::ThrowsMessage<support::InputError>(HasSubstr("did you mean 'real_time'")));
}

TEST(StoredComparison, FoldersAreMatchedByLabel) {
  const auto set = compare_folders(
      {run_of({timed("a")}, "glibc"), run_of({timed("a", 3)}, "jemalloc"), run_of({timed("a")}, "old")},
      {run_of({timed("a", 3)}, "jemalloc"), run_of({timed("a")}, "glibc"), run_of({timed("a")}, "young")});
  EXPECT_THAT(verdicts(set), ElementsAre("same", "same", "new", "missing"));
}

TEST(StoredComparison, WhatWasDroppedLongAgoFailsNothing) {
  std::vector<tool::Run> history{run_of({timed("a"), timed("dropped")}, "glibc", "1"),
                                 run_of({timed("a")}, "tried", "1"), run_of({timed("a")}, "glibc", "2")};
  history[1].context.set("date", "2026-01-01");
  history[2].context.set("date", "2026-01-02");
  const auto set = compare_folders(history, {run_of({timed("a")})});
  EXPECT_THAT(verdicts(set), ElementsAre("same"));
  EXPECT_THAT(set.notes,
              testing::IsSupersetOf({HasSubstr("'tried' is left out"), HasSubstr("Cases of 'glibc' left out")}));
}

TEST(StoredComparison, OtherProgramsFilesAreMatchedByTheirCases) {
  const auto set =
      compare_folders({{.file = "monday.json", .cases = {timed("a")}}, {.file = "tuesday.json", .cases = {timed("a")}}},
                      {{.file = "today.json", .cases = {timed("a", 2)}}});
  EXPECT_THAT(verdicts(set), ElementsAre("worse"));
  EXPECT_EQ(set.comparisons[0].baseline_samples, 2U);
}

/// A run of another program, whose one case takes `scale` times as long as usual.
Run foreign_run(const std::string& file, double scale, const std::string& compiler = "") {
  Run run{.file = file, .cases = {timed("a", scale)}};
  run.context.set("compiler", compiler);
  return run;
}

std::vector<Run> matrix_of(int commits) {
  std::vector<Run> runs;
  for (int commit = 0; commit < commits; ++commit) {
    runs.push_back(foreign_run("old/gcc/" + std::to_string(commit) + ".json", 1, "gcc"));
    runs.push_back(foreign_run("old/clang/" + std::to_string(commit) + ".json", 1.5, "clang"));
  }
  return runs;
}

TEST(StoredComparison, EachArmOfAMatrixMeetsItsOwnEarlierRuns) {
  for (const int commits : {1, 2, 10}) {
    const auto set = compare_folders(matrix_of(commits), {foreign_run("new/gcc/10.json", 1.5, "gcc"),
                                                          foreign_run("new/clang/10.json", 1.5, "clang")});
    EXPECT_THAT(verdicts(set), ElementsAre("same", "worse")) << commits;
  }
  for (const tool::Run& run : {foreign_run("new/gcc/10.json", 1.5), foreign_run("today.json", 1.5, "gcc")}) {
    EXPECT_THAT(verdicts(compare_stored({matrix_of(10), true}, {{run}}, criteria())), ElementsAre("worse")) << run.file;
  }
}

TEST(StoredComparison, ARunThatCouldBelongToEitherArmIsRefused) {
  EXPECT_THAT([] { compare_folders(matrix_of(10), {foreign_run("today.json", 1.5)}); },
              testing::ThrowsMessage<support::InputError>(HasSubstr("nothing shows whether")));
}

TEST(StoredComparison, ANewArmIsNotAveragedWithAnOldOne) {
  const auto set = compare_folders({foreign_run("old.json", 1)},
                                   {foreign_run("new/quick.json", 0.5), foreign_run("new/slow.json", 1.5)});
  EXPECT_THAT(verdicts(set), ElementsAre("better", "worse"));
}

TEST(StoredComparison, AnotherMachinesRunsAreLeftOut) {
  std::vector<tool::Run> history{run_of({timed("a")}), run_of({timed("a", 3)})};
  tool::Run latest = run_of({timed("a", 2)});
  history[1].context.set("cpu_model", "slower");
  history[1].context.set("kernel", "6.12");
  latest.context.set("kernel", "6.12");
  const auto set = compare_folders(history, {latest});
  EXPECT_THAT(verdicts(set), ElementsAre("worse"));
  EXPECT_THAT(set.notes, Contains(HasSubstr("(slower)' is left out")));
}

TEST(StoredComparison, ListsWhatDiffersBetweenTheEnvironments) {
  tool::Run after = run_of({timed("a")});
  after.context.set("kernel", "6.12");
  EXPECT_THAT(compare_folders({run_of({timed("a")})}, {after}).notes,
              Contains(HasSubstr("kernel: not recorded → 6.12")));
}

}  // namespace
}  // namespace vmcost::tool
