#include "tool/tracking/trend.hpp"

#include <random>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "support/exit_code.hpp"
#include "text/writers.hpp"
#include "tool/invented_runs.hpp"
#include "tool/tracking/trend_text.hpp"

namespace vmcost::tool {
namespace {

using support::ExitCode;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Runs = std::vector<Run>;

/// One run a minute, each in a folder of its own.
Runs runs_of(const std::vector<double>& values, const std::string& metric = "real_time",
             const std::string& name = "q/a") {
  Runs runs;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double wobble = 1 + (0.01 * static_cast<double>(i * 7 % 3));
    runs.push_back(invented::run_of("glibc", {invented::measured(name, {{metric, {values[i] * wobble}}})}));
    runs.back().file = fmt::format("{}/glibc.json", i);
    runs.back().context.set("date", fmt::format("2025-01-01T{:02}:{:02}:00Z", i / 60, i % 60));
  }
  return runs;
}

/// Each level, for so many runs.
std::vector<double> levels(std::initializer_list<std::pair<double, std::size_t>> stretches) {
  std::vector<double> values;
  for (const auto& [level, count] : stretches) {
    values.insert(values.end(), count, level);
  }
  return values;
}

/// Thirty runs of one case, whose metric goes from `before` to `after` at run `at`.
Runs history(std::size_t at, double before, double after, const std::string& metric = "real_time",
             const std::string& name = "q/a") {
  return runs_of(levels({{before, at}, {after, 30 - at}}), metric, name);
}

TrendRules following(std::string_view metrics) {
  TrendRules rules;
  rules.criteria.metrics.add(metrics);
  return rules;
}

ExitCode gate(const Runs& runs, const TrendRules& rules = {}) { return find_trend(runs, rules).gate().code; }

std::vector<Change> changes_in(const Runs& runs, const TrendRules& rules = {}) {
  std::vector<Change> changes;
  for (const History& each : find_trend(runs, rules).histories) {
    for (const Series& series : each.series) {
      changes.insert(changes.end(), series.changes.begin(), series.changes.end());
    }
  }
  return changes;
}

std::string text_of(const Runs& runs, const TrendRules& rules = {}) {
  const Trend trend = find_trend(runs, rules);
  return to_markdown(describe(trend)) + fmt::to_string(fmt::join(trend.gate().sentences, "\n"));
}

/// Adds a counter to each of the runs from `first` on.
Runs with(Runs runs, const std::string& counter, double value, std::size_t first = 0) {
  for (Run& run : std::span(runs).subspan(first)) {
    run.cases.front().metrics[counter].values = {value};
  }
  return runs;
}

/// Adds a steady time, since a gate that guards nothing does not pass.
Runs with_time(Runs runs) { return with(std::move(runs), "real_time", 5); }

TEST(Trend, OnlyARecentWorseningThatLastsFailsTheGate) {
  EXPECT_EQ(gate(history(20, 100, 150)), ExitCode::regression);
  EXPECT_EQ(gate(history(19, 100, 150)), ExitCode::done);
  EXPECT_EQ(gate(history(19, 100, 150), {.recent = 11}), ExitCode::regression);
  EXPECT_EQ(gate(history(25, 150, 100)), ExitCode::done);

  Runs repaired = history(22, 100, 150);
  repaired.back().cases = repaired.front().cases;
  EXPECT_EQ(changes_in(repaired).size(), 1);
  EXPECT_EQ(gate(repaired), ExitCode::done);
}

TEST(Trend, EachCounterHasItsOwnDirection) {
  EXPECT_EQ(gate(history(25, 0.98, 0.001, "returned_ratio")), ExitCode::regression);
  EXPECT_EQ(gate(history(25, 0.001, 0.98, "returned_ratio")), ExitCode::done);
  EXPECT_EQ(gate(with_time(history(25, 0.003, 0.001, "returned_ratio"))), ExitCode::done);
  EXPECT_EQ(gate(history(25, 0, 9, "violations", "fence/litmus/method:signal")), ExitCode::regression);
}

TEST(Trend, AControlsViolationsFailNothing) {
  EXPECT_EQ(gate(with_time(history(25, 10, 90, "violations", "fence/litmus/method:local")), following("all")),
            ExitCode::done);
}

TEST(Trend, AnUnsoundMethodsViolationsFailNothingUnlessItWasSound) {
  const Runs runs = history(25, 0, 9, "violations", "fence/litmus/method:mprotect");
  EXPECT_EQ(gate(with_time(with(runs, "sound", 0))), ExitCode::done);
  EXPECT_EQ(gate(with(with(runs, "sound", 1), "sound", 0, 25)), ExitCode::regression);
}

TEST(Trend, FaultsAreCountedAgainstTheTrials) {
  const Runs runs = with(history(25, 10, 30, "violations"), "trials", 1000);
  EXPECT_EQ(changes_in(with(runs, "trials", 3000, 25)).size(), 0);
  EXPECT_EQ(gate(runs), ExitCode::regression);
  EXPECT_THAT(text_of(runs), HasSubstr("10.1k to 30.3k in a million trials"));
}

TEST(Trend, MoreFencesOrAPageMoreIsNoRegression) {
  EXPECT_EQ(gate(with(history(25, 100, 300, "fences"), "real_time", 5), following("all")), ExitCode::done);
  EXPECT_EQ(gate(with_time(history(25, 4096, 8192, "idle_lazy_free_bytes")), following("all")), ExitCode::done);
  EXPECT_EQ(gate(history(25, 4e6, 8e6, "idle_lazy_free_bytes"), following("all")), ExitCode::regression);
}

TEST(Trend, DisturbedRunsAreLeftOutAndALatestOneCannotPass) {
  const Runs busy_lately = with(with(history(25, 2e5, 4e6, "stall_max_ns"), "disturbed", 0), "disturbed", 1, 25);
  EXPECT_EQ(changes_in(busy_lately).size(), 0);
  EXPECT_EQ(gate(busy_lately), ExitCode::failed);
  EXPECT_THAT(text_of(busy_lately), HasSubstr("disturbed by other work"));

  Runs idle_again = busy_lately;
  idle_again.back().cases = idle_again.front().cases;
  EXPECT_EQ(gate(idle_again), ExitCode::done);
  EXPECT_EQ(gate(with(history(22, 2e5, 4e6, "stall_max_ns"), "disturbed", 1, 29)), ExitCode::regression);
}

TEST(Trend, ANegativeFigureHasNoRatio) {
  const Runs runs = history(25, 50, -100, "balance");
  EXPECT_FALSE(changes_in(runs, following("all")).at(0).ratio());
  EXPECT_THAT(text_of(runs, following("all")), HasSubstr("balance:higher"));
}

TEST(Trend, AnUnknownCounterIsReportedAndGatesOnceItHasADirection) {
  const Runs runs = with(history(25, 100, 50, "hits"), "real_time", 5);
  EXPECT_EQ(changes_in(runs, following("all")).size(), 1);
  EXPECT_EQ(gate(runs, following("all")), ExitCode::done);
  EXPECT_EQ(gate(runs, following("hits:higher")), ExitCode::regression);
}

TEST(Trend, FollowsTheGatesMetricsAndTheFiltersCases) {
  const Runs runs = with(history(25, 100, 150), "tlb_shootdowns", 7);
  EXPECT_EQ(find_trend(runs, {}).judged, 1);
  EXPECT_EQ(find_trend(runs, following("all")).judged, 2);

  Runs two_cases = runs;
  for (tool::Run& run : two_cases) {
    run.cases.push_back(invented::measured("q/b", {{"real_time", {40}}}));
  }
  TrendRules rules;
  rules.criteria.filter = CaseFilter("q/b");
  EXPECT_EQ(gate(two_cases, rules), ExitCode::done);
  rules.criteria.filter = CaseFilter("q/c");
  EXPECT_THROW(gate(two_cases, rules), support::InputError);
}

TEST(Trend, OneOrTwoSlowRunsAreADoubtAndThreeARegression) {
  EXPECT_EQ(gate(history(29, 100, 200)), ExitCode::failed);
  EXPECT_EQ(gate(history(28, 100, 200)), ExitCode::failed);
  EXPECT_EQ(gate(history(27, 100, 200)), ExitCode::regression);
  EXPECT_THAT(find_trend(history(29, 100, 200), {}).gate().commands, ElementsAre(HasSubstr("vmcost ab")));
}

TEST(Trend, AReturnToAnEarlierLevelIsNoRegression) {
  for (std::size_t since = 3; since <= 10; ++since) {
    const Runs runs = runs_of(levels({{100, 8}, {60, 8}, {100, since}}));
    EXPECT_EQ(gate(runs), ExitCode::done) << since;
    EXPECT_THAT(text_of(runs), HasSubstr("back as before"));
  }
  EXPECT_EQ(gate(runs_of(levels({{100, 8}, {60, 8}, {130, 4}}))), ExitCode::regression);
}

TEST(Trend, AFaultThatComesBackAndAnOldGainThatIsLostAreRegressions) {
  EXPECT_EQ(gate(runs_of(levels({{100, 8}, {150, 5}, {100, 6}, {150, 4}}))), ExitCode::regression);
  EXPECT_EQ(gate(runs_of(levels({{150, 8}, {100, 25}, {150, 4}}))), ExitCode::regression);
}

TEST(Trend, GoingPartOfTheWayBackIsNoReturn) {
  EXPECT_EQ(gate(runs_of(levels({{100, 12}, {300, 3}, {240, 3}}))), ExitCode::regression);
  EXPECT_EQ(gate(runs_of(levels({{1000, 12}, {100, 15}, {300, 3}}))), ExitCode::regression);
  EXPECT_EQ(gate(runs_of(levels({{100, 12}, {300, 3}, {200, 3}, {100, 3}}))), ExitCode::done);
}

TEST(Trend, AnEarlierStepIsNotTakenForNoise) {
  EXPECT_EQ(gate(runs_of(levels({{100, 8}, {300, 11}, {360, 3}}))), ExitCode::regression);
  EXPECT_EQ(gate(runs_of(levels({{300, 8}, {100, 4}, {500, 3}}))), ExitCode::regression);
  EXPECT_EQ(gate(runs_of(levels({{300, 8}, {100, 4}, {200, 1}}))), ExitCode::failed);
}

TEST(Trend, ACaseLostInTheLatestRunOutranksARegression) {
  Runs runs = history(22, 100, 150);
  for (const Status status : {Status::error, Status::skipped}) {
    runs.back().cases.front().status = status;
    EXPECT_EQ(gate(runs), ExitCode::failed);
  }
  runs.back().cases.clear();
  EXPECT_EQ(gate(runs), ExitCode::failed);
  EXPECT_THAT(text_of(runs), HasSubstr("missing"));
}

TEST(Trend, TooFewRunsJudgeNothing) {
  Runs runs = history(3, 100, 200);
  runs.resize(6);
  EXPECT_EQ(gate(runs), ExitCode::regression);
  runs.resize(5);
  EXPECT_EQ(gate(runs), ExitCode::failed);
}

TEST(Trend, ALatestRunOnANewMachineIsNotJudgedByTheOldOnes) {
  Runs runs = history(29, 100, 300);
  runs.back().context.set("cpu_model", "newer");
  EXPECT_EQ(gate(runs), ExitCode::failed);
  EXPECT_THAT(text_of(runs), HasSubstr("it takes 6 runs to find a change"));
}

TEST(Trend, AnAllocatorThatTheLatestFolderLacksIsMissingOnce) {
  Runs runs = history(0, 100, 100);
  tool::Run other = runs[28];
  other.file = "28/jemalloc.json";
  other.context.set("allocator_label", "jemalloc");
  runs.insert(runs.begin() + 28, other);
  EXPECT_EQ(gate(runs), ExitCode::failed);
  EXPECT_THAT(text_of(runs), AllOf(HasSubstr("jemalloc"), HasSubstr("missing")));
  runs[28].file = "27/jemalloc.json";
  std::swap(runs[28], runs[27]);
  EXPECT_EQ(gate(runs), ExitCode::done);
}

TEST(Trend, KeepsAllocatorsAndMachinesApart) {
  for (const char* key : {"allocator_label", "cpu_model", "usable_cpus", "host_name", "label.machine"}) {
    Runs runs = history(22, 100, 150);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      runs[i].context.set(key, i < 22 ? "2" : "4");
    }
    const Trend trend = find_trend(runs, {});
    EXPECT_EQ(trend.histories.size(), 2) << key;
    EXPECT_EQ(changes_in(runs).size(), 0) << key;
  }
}

TEST(Trend, HostNamesAndFileNamesThatNeverComeBackAreOneSeries) {
  Runs runs = history(22, 100, 150);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i].context.values.erase("allocator_label");
    runs[i].context.set("host_name", fmt::format("job-{}", i));
    runs[i].file = fmt::format("run-{}.json", i);
  }
  EXPECT_EQ(gate(runs), ExitCode::regression);
}

TEST(Trend, ARetiredMachineFailsNoGate) {
  Runs runs = history(25, 100, 150);
  for (tool::Run later : history(0, 100, 100)) {
    later.context.set("date", "2026" + later.context.find("date").value_or("").substr(4));
    later.context.set("cpu_model", "newer");
    runs.push_back(later);
  }
  EXPECT_EQ(changes_in(runs).size(), 1);
  EXPECT_EQ(gate(runs), ExitCode::done);
}

TEST(Trend, LeadsWithTheSlowdownsOfEachCommitAndWhatChangedThere) {
  Runs runs = history(22, 100, 150);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i].cases.push_back(invented::measured("q/b", {{"real_time", {i < 22 ? 40.0 : 80.0}}}));
    runs[i].cases.push_back(invented::measured("q/quicker", {{"real_time", {i < 26 ? 900.0 : 9.0}}}));
    runs[i].context.set("kernel", i < 22 ? "6.1" : "6.12");
    runs[i].context.set("label.commit", fmt::format("c{}", i));
  }
  const Document document = describe(find_trend(runs, {}));
  const auto& first = std::get<Finding>(document.at(0));
  EXPECT_THAT(first.sentence, HasSubstr("2 metrics got worse at commit c22"));
  EXPECT_THAT(first.notes, ElementsAre(HasSubstr("kernel: 6.1 to 6.12; label.commit: c21 to c22")));
  EXPECT_THAT(first.figures.at(0).json, AllOf(HasSubstr("q/a"), HasSubstr("q/b")));
  EXPECT_THAT(std::get<Finding>(document.at(1)).sentence, HasSubstr("commit c26"));
}

/// Ten figures that lie within 5% of 100, as often as asked.
std::vector<double> restless(std::size_t times) {
  std::vector<double> values;
  for (std::size_t i = 0; i < times; ++i) {
    values.insert(values.end(), {95, 105, 97, 103, 100, 96, 104, 98, 102, 100});
  }
  return values;
}

TEST(Trend, AStepWithinTheMarginOfNoiseIsNoPass) {
  std::vector<double> values = restless(2);
  values.insert(values.end(), 8, 122);
  EXPECT_NE(gate(runs_of(values)), ExitCode::done);
}

TEST(Trend, TwoOldSpikesHideNoGrossChange) {
  EXPECT_NE(gate(runs_of(levels({{100, 3}, {1000, 1}, {100, 4}, {1000, 1}, {100, 5}, {1000, 4}}))), ExitCode::done);
}

TEST(Trend, MediansWithinTheEarlierRunsRoundsAreNoiseAsTheyAreForCompare) {
  Runs runs = history(25, 100, 120);
  EXPECT_EQ(gate(runs), ExitCode::regression);
  for (tool::Run& run : runs) {
    std::vector<double>& rounds = run.cases[0].metrics["real_time"].values;
    rounds = invented::about(rounds[0], 0.3);
  }
  EXPECT_EQ(changes_in(runs).size(), 0);
}

/// Twelve commits under two compilers, of which the quicker one slows down to the other's time.
Runs matrix(std::string_view layout, const char* key, bool takes_turns = true) {
  Runs runs = runs_of(std::vector<double>(24, 100));
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const std::size_t commit = takes_turns ? i / 2 : i % 12;
    const bool is_gcc = (takes_turns ? i % 2 : i / 12) == 0;
    const char* arm = is_gcc ? "gcc" : "clang";
    runs[i].context.values.erase("allocator_label");
    runs[i].context.set(key, arm);
    runs[i].cases[0].metrics["real_time"].values[0] *= is_gcc && commit < 8 ? 1 : 1.5;
    runs[i].file = fmt::format(fmt::runtime(layout), arm, commit, (commit + 1) * 0x9e3779b, is_gcc ? 12 : 13, i);
  }
  return runs;
}

TEST(Trend, AKeyAFolderOrAFileNameTellsTheArmsOfAMatrixApart) {
  for (const char* layout : {"{0}/{1:02}.json", "{2:07x}/{0}.json", "{0}/{0}-{1:02}.json", "{2:07x}_{0}.json",
                             "{0}/v1.{1}-g{2:07x}.json", "gcc-{3}/{1}.json", "2025-01-1{1:x}/{0}/out.json"}) {
    const Runs runs = matrix(layout, "load_avg");
    EXPECT_EQ(find_trend(runs, {}).histories.size(), 2) << layout;
    EXPECT_EQ(gate(runs), ExitCode::regression) << layout;
  }
  EXPECT_EQ(gate(matrix("job-{4}.json", "compiler")), ExitCode::regression);
  EXPECT_EQ(gate(matrix("{0}/{1}.json", "compiler", false)), ExitCode::regression);
}

TEST(Trend, AWordOrANumberInAPathTellsArmsApartThatWereMeasuredInTurnOrNot) {
  Runs worded = matrix("", "load_avg");
  for (std::size_t i = 0; i < worded.size(); ++i) {
    worded[i].file = fmt::format("{}-{}.json", i % 2 == 0 ? "gcc" : "clang", std::string(1 + (i / 2), 'x'));
  }
  Runs undated = matrix("gcc-{3}/{4}.json", "compiler", false);
  for (tool::Run& run : undated) {
    run.context.values.erase("date");
  }
  for (const Runs& runs : {worded, undated, matrix("gcc-{3}/{1}.json", "load_avg", false)}) {
    EXPECT_EQ(find_trend(runs, {}).histories.size(), 2) << runs[0].file;
    EXPECT_EQ(gate(runs), ExitCode::regression) << runs[0].file;
  }
}

TEST(Trend, MoreNumberedArmsThanCommitsDoNotPass) {
  Runs runs = runs_of(std::vector<double>(56, 100));
  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i].file = fmt::format("{}/gcc-{}.json", i / 8, 7 + (i % 8));
  }
  EXPECT_EQ(find_trend(runs, {}).histories.size(), 8);
  EXPECT_THAT(text_of(runs), HasSubstr("The gate cannot tell: only their paths"));
}

TEST(Trend, ArmsThatCannotBeToldApartDoNotPass) {
  EXPECT_NE(gate(matrix("job-{4}.json", "load_avg")), ExitCode::done);
  Runs runs = history(15, 100, 150);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i].file = fmt::format("{}/{}.json", i < 15 ? "spring" : "autumn", i);
  }
  EXPECT_EQ(gate(runs), ExitCode::failed);
  EXPECT_THAT(text_of(runs), HasSubstr("one history or several"));
}

TEST(Trend, DatesVersionsAndAttemptsInAPathDivideNothing) {
  for (const char* layout :
       {"2025/0{1}/0{2}/out.json", "2025-03-1{1}T02-0{2}-00.json", "v1.{1}.{2}.json", "{0}-{3}/a.json"}) {
    Runs runs = history(22, 100, 150);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      runs[i].file = fmt::format(fmt::runtime(layout), i, i / 4, i % 4, i % 7 == 3 ? 2 : 1);
    }
    EXPECT_EQ(find_trend(runs, {}).histories.size(), 1) << layout;
  }
}

class TrendProperty : public testing::Test {
 protected:
  static constexpr int trials = 50;

  std::size_t between(std::size_t low, std::size_t high) { return std::uniform_int_distribution(low, high)(random); }

  std::vector<double> noisy(std::vector<double> values, double noise) {
    for (double& value : values) {
      value *= std::exp(std::uniform_real_distribution(-noise, noise)(random));
    }
    return values;
  }

  std::mt19937 random{19};
};

TEST_F(TrendProperty, ASpikeHidesNoStep) {
  for (int trial = 0; trial < trials; ++trial) {
    const std::size_t at = between(8, 30);
    std::vector<double> values = noisy(levels({{100, at}, {200, between(3, 8)}}), 0.05);
    // The spike is as tall as the step, or far taller, or it is a run that was unusually quick.
    values[between(0, at - 2)] *= std::array{2.0, 50.0, 0.3}.at(between(0, 2));
    const Runs runs = runs_of(values);
    EXPECT_EQ(gate(runs), ExitCode::regression) << testing::PrintToString(values);
    EXPECT_THAT(changes_in(runs), ElementsAre(testing::Field(&Change::run, at))) << testing::PrintToString(values);
  }
}

TEST_F(TrendProperty, AQuietRunSinceAStepDoesNotMakeItPass) {
  for (int trial = 0; trial < trials; ++trial) {
    const std::size_t at = between(8, 30);
    std::vector<double> values = noisy(levels({{100, at}, {200, between(3, 8)}}), 0.05);
    values[between(at, values.size() - 2)] /= 2;
    EXPECT_NE(gate(runs_of(values)), ExitCode::done) << testing::PrintToString(values);
  }
}

TEST_F(TrendProperty, SlowerRoundsInTheLatestRunNeverTurnAFailureIntoAPass) {
  int failures = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const auto after = static_cast<double>(between(100, 180));
    Runs runs = runs_of(noisy(levels({{100, between(6, 15)}, {after, between(1, 5)}}), 0.1));
    std::vector<double>& rounds = runs.back().cases[0].metrics["real_time"].values;
    rounds = noisy(std::vector(5, rounds[0]), 0.1);
    bool has_failed = false;
    for (int step = 0; step < 5; ++step) {
      const bool fails = gate(runs) != ExitCode::done;
      EXPECT_TRUE(fails || !has_failed) << trial;
      has_failed = fails;
      failures += fails && step == 0 ? 1 : 0;
      rounds[between(0, 4)] *= static_cast<double>(between(101, 400)) / 100;
    }
  }
  EXPECT_GT(failures, trials / 4);
}

TEST_F(TrendProperty, SlowerRunsSinceAStepNeverMakeItPass) {
  for (int trial = 0; trial < 4 * trials; ++trial) {
    const std::size_t at = between(4, 22);
    std::vector<double> values = noisy(levels({{100, at}, {200, between(1, 8)}}), 0.03);
    for (double& value : std::span(values).subspan(at)) {
      value *= std::array{1.0, 1.0, 1.5, 3.0}.at(between(0, 3));
    }
    EXPECT_NE(gate(runs_of(values)), ExitCode::done) << testing::PrintToString(values);
  }
}

TEST_F(TrendProperty, TheOrderOfCasesChangesNothing) {
  Runs runs = history(0, 100, 100);
  for (const char* name : {"q/b", "q/c", "q/d", "q/e"}) {
    const std::size_t at = between(20, 29);
    const std::vector<double> values = noisy(levels({{100, at}, {150, 30 - at}}), 0.05);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      runs[i].cases.push_back(invented::measured(name, {{"real_time", {values[i]}}}));
    }
  }
  const std::string expected = text_of(runs) + to_json(find_trend(runs, {}));
  for (int trial = 0; trial < 5; ++trial) {
    for (tool::Run& run : runs) {
      std::ranges::shuffle(run.cases, random);
    }
    EXPECT_EQ(text_of(runs) + to_json(find_trend(runs, {})), expected);
  }
}

TEST_F(TrendProperty, ACreepIsARegressionUntilLongAfterItHasEnded) {
  for (int trial = 0; trial < trials; ++trial) {
    const double growth = 1 + (static_cast<double>(between(10, 40)) / 1000);
    std::vector<double> values(between(1, 30), 100);
    for (std::size_t length = between(25, 50); length > 0; --length) {
      values.push_back(values.back() * growth);
    }
    values = noisy(values, 0.02);
    EXPECT_EQ(gate(runs_of(values)), ExitCode::regression) << testing::PrintToString(values);
    values.insert(values.end(), 30, values.back());
    EXPECT_EQ(gate(runs_of(values)), ExitCode::done) << testing::PrintToString(values);
  }
}

TEST_F(TrendProperty, NoiseAloneIsSeldomAChange) {
  int alarms = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<double> values = noisy(levels({{100, 40}}), 0.1);
    values[between(0, 38)] *= 50;
    alarms += changes_in(runs_of(values)).empty() ? 0 : 1;
  }
  EXPECT_LE(alarms, 2);
}

}  // namespace
}  // namespace vmcost::tool
