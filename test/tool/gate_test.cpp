// What the gate's exit codes promise, by example and as properties of seeded random results.
#include "tool/comparison/gate.hpp"

#include <cmath>
#include <random>

#include <gmock/gmock.h>

#include "tool/comparison/paired.hpp"
#include "tool/comparison/stored.hpp"
#include "tool/invented_runs.hpp"

namespace vmcost::tool {
namespace {

using invented::about;
using support::ExitCode;
using testing::HasSubstr;
using Times = std::vector<std::vector<double>>;

/// Its cases are `c0`, `c1` and so on, each with its rounds.
Run timed_run(const Times& cases) {
  Run run = invented::run_of("glibc", {});
  for (const std::vector<double>& rounds : cases) {
    run.cases.push_back(invented::measured("c" + std::to_string(run.cases.size()), {{"real_time", rounds}}));
  }
  return run;
}

ComparisonSet against(std::vector<Run> earlier, Run candidate) {
  return compare_stored({std::move(earlier), true}, {{std::move(candidate)}, true},
                        {.threshold = stored_threshold, .confidence = stored_confidence});
}

GateResult gate_of(const Times& before, const Times& after, std::size_t earlier_runs = 1) {
  return apply_gate(against(std::vector(earlier_runs, timed_run(before)), timed_run(after)));
}

TEST(Gate, TheThresholdThatIsPrintedIsTheOneApplied) {
  for (const std::size_t runs : {1U, 3U, 10U}) {
    const Times before{about(100, 0.01), about(500, 0.01)};
    const GateResult passed = gate_of(before, {about(108, 0.01), about(500, 0.01)}, runs);
    EXPECT_EQ(passed.code, ExitCode::done);
    EXPECT_THAT(passed.sentences.back(),
                testing::ContainsRegex("2 guarded metrics, none got worse by more than (9|10)"));
    const GateResult failed = gate_of(before, {about(112, 0.01), about(500, 0.01)}, runs);
    EXPECT_EQ(failed.code, ExitCode::regression);
    EXPECT_THAT(failed.sentences.back(), HasSubstr("by more than 10%, in c0 (real_time)"));
  }
}

TEST(Gate, ASlowdownOfEveryCaseIsARegression) {
  EXPECT_EQ(gate_of({about(1), about(5), about(9)}, {about(2), about(10), about(18)}).code, ExitCode::regression);
}

TEST(Gate, OneRunOfANoisyMachineLeavesADoubtWithTheLineThatSettlesIt) {
  const GateResult gate = gate_of({about(100), {100, 100, 300}}, {about(150), {100, 100, 100}});
  EXPECT_EQ(gate.code, ExitCode::failed);
  EXPECT_THAT(gate.sentences.back(), HasSubstr("in c0 (real_time)"));
  EXPECT_THAT(gate.commands, testing::ElementsAre("vmcost ab --filter '^(c0)$' --binary OLD_BUILD --binary NEW_BUILD "
                                                  "--allocator glibc --threshold 10% --fail-on-regression"));
}

TEST(Gate, NoDriftLiesBetweenTheAllocatorsOfOneRun) {
  const auto verdict = [](const char* second_date) {
    tool::Run first = timed_run({about(100), {100, 100, 300}});
    tool::Run second = invented::run_of("jemalloc", timed_run({about(150), about(100)}).cases);
    first.context.set("date", "2026-01-01T10:00:00+00:00");
    second.context.set("date", second_date);
    return compare_stored({{first}}, {{second}}, {.threshold = 0.1, .confidence = 0.95}).comparisons.at(0).verdict;
  };
  EXPECT_EQ(verdict("2026-01-01T10:00:00+00:00"), Verdict::worse);
  EXPECT_EQ(verdict("2026-01-02T10:00:00+00:00"), Verdict::inconclusive);
}

TEST(Gate, ASpikeInOneOfTwoEarlierRunsHidesNoStep) {
  const std::vector history{timed_run({about(100), about(50), about(50)}),
                            timed_run({about(1000), about(50), about(50)})};
  const ComparisonSet set = against(history, timed_run({about(300), about(50), about(50)}));
  EXPECT_TRUE(set.comparisons.at(0).in_doubt);
  EXPECT_EQ(apply_gate(set).code, ExitCode::failed);
}

TEST(Gate, AWildRoundHidesNoDoubling) {
  EXPECT_NE(gate_of({about(100)}, {{200, 201, 199, 200, 2000}}).code, ExitCode::done);
}

TEST(Gate, ANoisyMetricIsNamedAndStillFailsOnAGrossChange) {
  std::vector<tool::Run> history;
  for (const double noisy : {100, 300, 100, 300, 110, 290, 100, 300}) {
    history.push_back(timed_run({about(100), about(noisy)}));
  }
  const ComparisonSet unchanged = against(history, timed_run({about(100), about(300)}));
  EXPECT_EQ(unchanged.comparisons.at(0).guard, Guard::guarded);
  EXPECT_EQ(unchanged.comparisons.at(1).guard, Guard::too_noisy);
  EXPECT_EQ(apply_gate(unchanged).code, ExitCode::done);
  EXPECT_THAT(apply_gate(unchanged).sentences.front(), HasSubstr("1 metric, in c1 (real_time)"));
  EXPECT_EQ(apply_gate(against(history, timed_run({about(100), about(1000)}))).code, ExitCode::regression);
}

TEST(Gate, OneFastRoundHidesNoDoubling) {
  std::vector<tool::Run> history;
  for (const double time : {90, 110, 92, 108, 100, 95, 105, 98, 102, 100}) {
    history.push_back(timed_run({about(time, 0.01)}));
  }
  EXPECT_NE(apply_gate(against(history, timed_run({{110, 230, 230, 230, 230}}))).code, ExitCode::done);
}

TEST(Gate, TwoOldSpikesHideNoGrossChange) {
  std::vector<tool::Run> history;
  for (const double time : {100, 1000, 100, 101, 99, 1000, 100, 101, 99, 100}) {
    history.push_back(timed_run({about(time), about(50), about(50)}));
  }
  EXPECT_NE(apply_gate(against(history, timed_run({about(1500), about(50), about(50)}))).code, ExitCode::done);
}

TEST(Gate, WildOldRoundsHideNoDoubling) {
  EXPECT_EQ(gate_of({{99, 100, 100, 101, 300}}, {{100, 280, 280, 280, 280}}, 10).code, ExitCode::failed);
}

TEST(Gate, AnIntervalWhollyPastTheThresholdIsNoPass) {
  std::vector<tool::Run> history;
  for (const double time : {95, 105, 97, 103, 100, 96, 104, 98, 102, 100}) {
    history.push_back(timed_run({about(time, 0.01)}));
  }
  const ComparisonSet set = against(history, timed_run({about(123, 0.01)}));
  EXPECT_GT(set.comparisons.at(0).interval.value_or(Interval{}).low, 1.1);
  EXPECT_EQ(apply_gate(set).code, ExitCode::failed);
}

TEST(Gate, GuardingNothingIsNoPass) {
  const GateResult gate = gate_of({{0, 0, 0}}, {{0, 0, 0}}, 5);
  EXPECT_EQ(gate.code, ExitCode::failed);
  EXPECT_THAT(gate.sentences.back(), HasSubstr("guards nothing"));
}

TEST(Gate, GuardingLittleIsNoPass) {
  const Times noisy{about(100), {100, 100, 300}, {100, 100, 300}};
  const GateResult gate = gate_of(noisy, noisy);
  EXPECT_EQ(gate.code, ExitCode::failed);
  EXPECT_THAT(gate.sentences.back(), HasSubstr("guards too little"));
}

/// Runs with heavy tails, on a machine that drifts between them.
class Noise {
 public:
  Noise(std::uint64_t seed, double spread, std::size_t rounds) : random_(seed), spread_(spread), rounds_(rounds) {}

  Run run(double first_case_scale = 1, std::size_t cases = 3) {
    Times times(cases, std::vector<double>(rounds_));
    for (std::vector<double>& rounds : times) {
      const double level = tails_(random_) * spread_;
      const double scale = &rounds == times.data() ? first_case_scale : 1;
      std::ranges::generate(rounds, [&] { return scale * std::exp(level + (tails_(random_) * spread_)); });
    }
    return timed_run(times);
  }

  std::vector<Run> history(std::size_t runs, std::size_t cases = 3) {
    std::vector<Run> all(runs);
    std::ranges::generate(all, [&] { return run(1, cases); });
    return all;
  }

  /// Makes one round slower, by a little or by very much.
  void slow_down(Run& run) {
    std::vector<double>& rounds = run.cases[random_() % run.cases.size()].metrics["real_time"].values;
    rounds[random_() % rounds.size()] *= std::exp(std::abs(tails_(random_)) * (random_() % 2 == 0 ? 0.1 : 2));
  }

  std::mt19937_64& random() { return random_; }

 private:
  std::mt19937_64 random_;
  double spread_;
  std::size_t rounds_;
  std::student_t_distribution<double> tails_{5};
};

/// Slows the candidate down round by round. Returns 1 if it passed at first and failed in the end.
int expect_no_return(Noise& noise, Run candidate, const std::function<ComparisonSet(const Run&)>& judge) {
  const bool passed_at_first = apply_gate(judge(candidate)).code == ExitCode::done;
  bool has_failed = !passed_at_first;
  for (int step = 0; step < 40; ++step) {
    noise.slow_down(candidate);
    const bool fails = apply_gate(judge(candidate)).code != ExitCode::done;
    EXPECT_TRUE(fails || !has_failed) << "step " << step;
    has_failed = has_failed || fails;
  }
  return passed_at_first && has_failed ? 1 : 0;
}

TEST(GateProperty, ASlowerRoundNeverTurnsAFailureIntoAPass) {
  int crossings = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Noise noise(seed, 0.01 * static_cast<double>(1 + (seed % 7)), 3 + (seed % 4));
    const std::vector<tool::Run> history = noise.history(1 + (seed % 11));
    crossings += expect_no_return(noise, noise.run(), [&](const tool::Run& run) { return against(history, run); });
  }
  EXPECT_GT(crossings, 20);
}

TEST(GateProperty, NorDoesItForPairedRounds) {
  int crossings = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Noise noise(seed, 0.01 * static_cast<double>(1 + (seed % 30)), 6 + (seed % 13));
    const tool::Run baseline = noise.run();
    crossings += expect_no_return(noise, seed % 2 == 0 ? baseline : noise.run(), [&](const tool::Run& run) {
      ComparisonSet set;
      for (const CaseResult& entry : run.cases) {
        set.comparisons.push_back(compare_paired({entry.name, "real_time"}, baseline.find(entry.name), &entry,
                                                 {.threshold = 0.03, .confidence = 0.99}, 0.003)
                                      .row);
      }
      return set;
    });
  }
  EXPECT_GT(crossings, 10);
}

TEST(GateProperty, AQuietOrASpikedOldRunHidesNoStep) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Noise noise(seed, 0.01, 5);
    std::vector<tool::Run> history = noise.history(2 + (seed % 11));
    const double odd_one = std::array{0.01, 0.5, 1.5, 2.0, 100.0}[noise.random()() % 5];
    history[noise.random()() % history.size()] = noise.run(odd_one);
    EXPECT_NE(apply_gate(against(history, noise.run(1.5))).code, ExitCode::done) << seed;
  }
}

TEST(GateProperty, TheOrderOfFilesAndCasesChangesNothing) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Noise noise(seed, 0.03, 5);
    std::vector<tool::Run> history = noise.history(1 + (seed % 6), 8);
    tool::Run candidate = noise.run(1 + (0.1 * static_cast<double>(seed % 9)), 8);
    const std::string outcome = gate_text(apply_gate(against(history, candidate)));
    std::ranges::shuffle(history, noise.random());
    std::ranges::shuffle(candidate.cases, noise.random());
    for (tool::Run& run : history) {
      std::ranges::shuffle(run.cases, noise.random());
    }
    EXPECT_EQ(gate_text(apply_gate(against(history, candidate))), outcome) << seed;
  }
}

TEST(GateProperty, TenRunsPassAnUnchangedBuildAndNoGuardedDoubling) {
  int passed = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Noise noise(seed, 0.03, 5);
    const std::vector<tool::Run> history = noise.history(10, 10);
    passed += apply_gate(against(history, noise.run(1, 10))).code == ExitCode::done ? 1 : 0;
    const ComparisonSet doubled = against(history, noise.run(2, 10));
    EXPECT_EQ(doubled.comparisons.at(0).guard, Guard::guarded) << seed;
    EXPECT_NE(apply_gate(doubled).code, ExitCode::done) << seed;
  }
  EXPECT_GE(passed, 90);
}

TEST(RunRanking, GivesPlacesFactorsAndTiesAndLeavesOutWhatWasMeasuredOnce) {
  const auto lane = [](const std::string& label, double time) {
    tool::Run run = invented::run_of(label, timed_run({about(time), about(7)}).cases);
    run.context.set("allocator_free_cases_from", "x");
    return run;
  };
  const std::vector<Ranking> rankings = rank_runs(std::vector{lane("x", 300), lane("y", 104), lane("z", 100)});
  ASSERT_EQ(rankings.size(), 1U);
  const auto standing = [](const char* label, std::size_t place, double factor) {
    return testing::FieldsAre(label, label, place, testing::_, testing::Optional(testing::DoubleEq(factor)));
  };
  EXPECT_THAT(rankings[0].standings,
              testing::ElementsAre(standing("z", 1, 1), standing("y", 1, 1.04), standing("x", 3, 3)));
  EXPECT_EQ(rankings[0].exec, "");
}

}  // namespace
}  // namespace vmcost::tool
