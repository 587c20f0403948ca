#include "tool/ab/tournament.hpp"

#include <cmath>
#include <random>

#include <gmock/gmock.h>

#include "fake_subject.hpp"
#include "support/exit_code.hpp"
#include "tool/comparison/gate.hpp"
#include "tool/runner/rounds.hpp"

namespace vmcost::tool {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Pair;

/// A machine that drifts, has heavy tails and a neighbour that comes and goes, and is slow after a change of case.
class Machine {
 public:
  /// Changes a process's result, which at first has only a noisy `real_time`.
  using Effect = std::function<void(CaseResult&, std::size_t side)>;

  Machine(std::uint64_t seed, Effect effect) : random_(seed), effect_(std::move(effect)) {}

  /// Runs a tournament of `count` sides. Those from `complete` on lack the last case.
  std::vector<Comparison> play(const Design& design, std::size_t count = 2, std::size_t complete = SIZE_MAX) {
    return play_set(design, count, complete).comparisons;
  }

  ComparisonSet play_set(Design design, std::size_t count, std::size_t complete = SIZE_MAX) {
    std::vector<Side> sides;
    for (std::size_t side = 0; side < count; ++side) {
      std::vector<CaseInfo> cases;
      cases.reserve(design.cases.size());
      for (std::size_t i = 0; i < design.cases.size() - (side < complete ? 0 : 1); ++i) {
        cases.push_back({.name = design.cases[i]});
      }
      const auto once = [this, side](const CaseInfo& info) {
        return Outcome{measure(info.name, side), {}, process_time};
      };
      sides.push_back(
          {std::to_string(side), "spec" + std::to_string(side), std::make_unique<FakeSubject>(cases, once)});
    }
    design.elapsed = [this] { return clock_; };
    return run_tournament(design, sides);
  }

  Seconds elapsed() const { return clock_; }

  std::map<std::string, int> processes;
  Seconds process_time = 25ms;

 private:
  CaseResult measure(const std::string& name, std::size_t side) {
    ++processes[name];
    clock_ += process_time;
    drift_ = (0.98 * drift_) + (0.02 * std::normal_distribution()(random_));
    neighbour_ = neighbour_ != std::bernoulli_distribution(0.03)(random_);
    const double cold = std::exchange(previous_, name) == name ? 0 : 0.03;
    const double noise = 0.02 * std::student_t_distribution(2.0)(random_);
    CaseResult result{.name = name};
    result.metrics["real_time"].values = {std::exp(drift_ + cold + noise + (neighbour_ ? 0.4 : 0))};
    effect_(result, side);
    return result;
  }

  std::mt19937_64 random_;
  Effect effect_;
  Seconds clock_{};
  double drift_ = 0;
  bool neighbour_ = false;
  std::string previous_;
};

Machine::Effect slowdown(double ratio, const std::string& only = "") {
  return [=](CaseResult& result, std::size_t side) {
    if (side == 1 && (only.empty() || result.name == only)) {
      result.metrics["real_time"].values[0] *= ratio;
    }
  };
}

Design design_of(std::vector<std::string> cases, std::optional<Seconds> budget, std::uint64_t seed = 0) {
  return {std::move(cases), {.threshold = 0.03, .confidence = 0.99}, budget, seed};
}

/// The share of tournaments in which any row meets the condition.
double share_of(std::uint64_t trials, Design design, double ratio,
                const std::function<bool(const Comparison&)>& condition) {
  double count = 0;
  for (design.seed = 0; design.seed < trials; ++design.seed) {
    Machine machine(design.seed + 1'000'000, slowdown(ratio));
    count += std::ranges::any_of(machine.play(design), condition) ? 1 : 0;
  }
  return count / static_cast<double>(trials);
}

bool is_worse(const Comparison& row) { return row.verdict == Verdict::worse; }

TEST(TournamentSimulation, FalseVerdictsStayWithinTheRiskAlthoughDoubtDrawsTheRounds) {
  // At 90%, false verdicts are common enough to count. With a threshold of 0, nothing else holds one back.
  Design design = design_of({"a", "b", "c"}, 9s);
  design.criteria = {.threshold = 0, .confidence = 0.9};
  const double share = share_of(500, design, 1, &Comparison::has_moved);
  EXPECT_LE(share, 0.1);
  EXPECT_GE(share, 0.02) << "the test is needlessly strict";
}

/// How many of 20 gates over 30 cases end in `code`, where one case takes `ratio` times as long.
int gates_ending_in(support::ExitCode code, double ratio) {
  Words cases;
  for (int i = 0; i < 30; ++i) {
    cases.push_back(std::to_string(i));
  }
  int count = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    count += apply_gate(Machine(seed + 1, slowdown(ratio, "7")).play_set(design_of(cases, 35s, seed), 2)).code == code
                 ? 1
                 : 0;
  }
  return count;
}

TEST(TournamentSimulation, AGateOverManyCasesPassesAnUnchangedBuildAndNoSlowdown) {
  EXPECT_GE(gates_ending_in(support::ExitCode::done, 1), 18);
  EXPECT_LE(gates_ending_in(support::ExitCode::done, 1.25), 2);
  EXPECT_EQ(gates_ending_in(support::ExitCode::regression, 2), 20);
}

TEST(TournamentSimulation, UnchangedProgramsRaiseAnAlarmInAtMostOnePercent) {
  EXPECT_LE(share_of(1000, design_of({"a", "b"}, 3s), 1,
                     [](const Comparison& row) { return is_worse(row) || row.verdict == Verdict::better; }),
            0.01);
}

TEST(TournamentSimulation, FindsRealSlowdowns) {
  EXPECT_GE(share_of(100, design_of({"a"}, 5s), 1.10, is_worse), 0.95);
  EXPECT_GE(share_of(100, design_of({"a"}, 15s), 1.05, is_worse), 0.9);
}

TEST(Tournament, SpendsTheBudgetWhereTheVerdictIsOpenAndNoMore) {
  Machine machine(1, [](CaseResult& result, std::size_t side) {
    slowdown(5, "plain")(result, side);
    slowdown(1.03, "close")(result, side);
  });
  const auto rows = machine.play(design_of({"plain", "close"}, 10s));
  EXPECT_EQ(rows.at(0).verdict, Verdict::worse);
  EXPECT_GT(machine.processes["close"], 5 * machine.processes["plain"]);
  EXPECT_LE(machine.elapsed(), 10s);
}

TEST(Tournament, ADoubtIsNotDroppedAtItsFirstLuckyRound) {
  int followed = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    std::mt19937_64 random(seed);
    int shared_rounds = 0;
    Machine machine(seed, [&](CaseResult& result, std::size_t side) {
      const bool is_noisy = result.name == "a" && side == 1;
      result.metrics["real_time"].values = {is_noisy ? std::lognormal_distribution(0.1, 0.4)(random) : 1};
      // Of four cases' budget, five eighths are shared.
      shared_rounds += is_noisy && machine.elapsed() <= 37.5s ? 1 : 0;
    });
    machine.process_time = 250ms;
    machine.play(design_of({"a", "b", "c", "d"}, 60s, seed));
    if (const int rounds = machine.processes["a"] / 2; rounds > shared_rounds + 1) {
      ++followed;
      EXPECT_GE(2 * rounds, 3 * shared_rounds) << seed;
    }
  }
  EXPECT_GT(followed, 3);
}

TEST(Tournament, ARoundThatIsSlowForADisturbanceEndsInThatCauseAndNotInARefusal) {
  Machine machine(1, [](CaseResult& result, std::size_t /*side*/) { result.metrics["disturbed"].values = {1}; });
  machine.process_time = 1s;
  const Comparison row = machine.play(design_of({"a"}, 5s)).at(0);
  EXPECT_EQ(row.guard, Guard::too_noisy);
  EXPECT_THAT(row.note, HasSubstr("disturbed by other work"));
  EXPECT_LE(machine.elapsed(), 5s);
}

TEST(Tournament, RefusesAHopelessBudgetBeforeSpendingIt) {
  Machine machine(1, slowdown(1));
  const Design design = design_of(std::vector<std::string>(100, "a"), 3s);
  EXPECT_THAT([&] { machine.play(design); },
              testing::ThrowsMessage<support::InputError>(HasSubstr("Give --budget 61s")));
  EXPECT_LT(machine.elapsed(), 1s);
}

TEST(Tournament, TheDefaultBudgetGrowsToWhatTheSelectionNeeds) {
  Machine machine(1, slowdown(9));
  EXPECT_THAT(machine.play(design_of(std::vector<std::string>(100, "a"), std::nullopt)),
              testing::Each(testing::Truly(is_worse)));
  EXPECT_GT(machine.elapsed(), 60s);
}

TEST(Tournament, ComparesCountersFromZeroAndSeesOneViolation) {
  int calls = 0;
  Machine machine(1, [&](CaseResult& result, std::size_t side) {
    result.metrics["stall_max_ns"].values = {0};
    result.metrics["returned_ratio"].values = {side == 0 ? 0 : 0.98};
    result.metrics["violations"].values = {side == 1 && ++calls == 1 ? 1.0 : 0.0};
  });
  const auto rows = machine.play(design_of({"a"}, 2s));
  ASSERT_EQ(rows.size(), 4U);
  EXPECT_EQ(rows[1].verdict, Verdict::same);
  EXPECT_EQ(rows[2].verdict, Verdict::worse);
  EXPECT_EQ(rows[3].verdict, Verdict::better);
  EXPECT_TRUE(std::isinf(rows[3].ratio.value_or(0)));
}

TEST(Tournament, AFailureOrAbsenceEndsOnlyItsOwnComparison) {
  int calls = 0;
  Machine machine(1, [&](CaseResult& result, std::size_t side) {
    slowdown(5)(result, side);
    if (side == 2 && ++calls == 4) {
      result = CaseResult{.status = Status::error, .reason = "crashed"};
    }
  });
  Design design = design_of({"crash", "gone"}, 10s);
  std::vector<Verdict> verdicts;
  std::ranges::transform(machine.play(design, 3, 2), std::back_inserter(verdicts), &Comparison::verdict);
  EXPECT_THAT(verdicts, testing::ElementsAre(Verdict::worse, Verdict::worse, Verdict::error, Verdict::missing));
  EXPECT_EQ(calls, 4);
}

TEST(Tournament, OneSkippedProcessCostsOnlyItsPair) {
  int calls = 0;
  Machine machine(1, [&](CaseResult& result, std::size_t side) {
    slowdown(5)(result, side);
    if (side == 0 && ++calls == 4) {
      result = CaseResult{.status = Status::skipped, .reason = "no memory"};
    }
  });
  const Comparison row = machine.play(design_of({"a"}, 10s)).at(0);
  EXPECT_EQ(row.verdict, Verdict::worse);
  EXPECT_EQ(row.baseline_samples, calls - 1);
}

TEST(Tournament, ADisturbedPairIsTakenAgainAndNeverJudged) {
  // Two rounds in three are disturbed, and would give the opposite verdict.
  int calls = 0;
  Machine machine(1, [&](CaseResult& result, std::size_t side) {
    const bool disturbed = side == 0 && calls++ % 3 > 0;
    result.metrics["disturbed"].values = {disturbed ? 1.0 : 0.0};
    result.metrics["real_time"].values[0] *= side == 1 ? 5 : 1;
    result.metrics["real_time"].values[0] *= disturbed ? 50 : 1;
  });
  const Comparison row = machine.play(design_of({"a"}, 10s)).at(0);
  EXPECT_EQ(row.verdict, Verdict::worse);
  EXPECT_NEAR(row.ratio.value_or(0), 5, 1);
  EXPECT_EQ(row.baseline_samples, (calls + 2) / 3);
}

TEST(Tournament, ALastingDisturbanceEndsWithTheBudgetAndNoVerdict) {
  Machine machine(1, [](CaseResult& result, std::size_t side) {
    slowdown(5)(result, side);
    result.metrics["disturbed"].values = {1};
  });
  const Comparison row = machine.play(design_of({"a"}, 2s)).at(0);
  EXPECT_EQ(row.verdict, Verdict::inconclusive);
  EXPECT_THAT(row.note, HasSubstr("disturbed"));
  EXPECT_GT(machine.elapsed(), 1.9s);
  EXPECT_LE(machine.elapsed(), 2s);
}

TEST(Tournament, ARaceGoesOnUntilItsTrialsAreConclusive) {
  Machine machine(1, [](CaseResult& result, std::size_t /*side*/) {
    result.metrics = {{"violations", {.values = {0}}}, {"control_events", {.values = {0.1}}}};
  });
  const Comparison row = machine.play(design_of({"a"}, 10s)).at(0);
  EXPECT_EQ(row.verdict, Verdict::same);
  EXPECT_GE(row.baseline_samples, 50U);
}

TEST(Tournament, AnInterruptionKeepsTheFinishedRounds) {
  int calls = 0;
  Machine machine(1, [&](CaseResult& /*result*/, std::size_t /*side*/) {
    if (++calls == 8) {
      throw Interruption();
    }
  });
  const Comparison row = machine.play(design_of({"a"}, 10s)).at(0);
  EXPECT_EQ(row.baseline_samples, 3U);
  EXPECT_EQ(row.verdict, Verdict::inconclusive);
  EXPECT_THAT(row.note, HasSubstr("only 3 of the 8 pairs"));
}

Design sweep_design(Seconds budget, std::uint64_t seed = 0) {
  Design design = design_of({"a"}, budget, seed);
  design.is_ranked = true;
  design.command = {"job", "two words"};
  return design;
}

Machine::Effect factors(const std::vector<double>& of_sides) {
  return [=](CaseResult& result, std::size_t side) { result.metrics["real_time"].values[0] *= of_sides.at(side); };
}

std::map<std::string, std::size_t> places(const Ranking& ranking) {
  std::map<std::string, std::size_t> found;
  for (const Standing& side : ranking.standings) {
    found[side.label] = side.place;
  }
  return found;
}

TEST(Sweep, RanksByEveryPairAndCallsATieATie) {
  const ComparisonSet set = Machine(1, factors({1, 0.5, 2, 0.5, 0.7})).play_set(sweep_design(60s), 5);
  EXPECT_THAT(places(set.rankings.at(0)),
              testing::ElementsAre(Pair("0", 4), Pair("1", 1), Pair("2", 5), Pair("3", 1), Pair("4", 3)));
  EXPECT_NEAR(set.rankings[0].standings.back().factor.value_or(0), 4, 0.4);
  EXPECT_THAT(set.comparisons, testing::Each(testing::Field(&Comparison::baseline, "0")));
}

TEST(Sweep, OnlyAWinnerIsRecommended) {
  const ComparisonSet tie = Machine(1, factors({1, 0.99, 2})).play_set(sweep_design(60s), 3);
  EXPECT_THAT(places(tie.rankings.at(0)), testing::ElementsAre(Pair("0", 1), Pair("1", 1), Pair("2", 3)));
  EXPECT_EQ(tie.rankings[0].exec, "");
  EXPECT_EQ(Machine(1, factors({1, 0.5, 2})).play_set(sweep_design(60s), 3).rankings.at(0).exec,
            "vmcost exec --allocator spec1 -- job 'two words'");
}

TEST(Sweep, ASideThatFailsAfterItsVerdictsLosesThem) {
  int calls = 0;
  Machine machine(1, [&](CaseResult& result, std::size_t side) {
    factors({1, 0.1, 1.03})(result, side);
    if (side == 1 && ++calls == 40) {
      result = CaseResult{.status = Status::error, .reason = "crashed"};
    }
  });
  const ComparisonSet set = machine.play_set(sweep_design(10s), 3);
  EXPECT_EQ(set.comparisons.at(0).verdict, Verdict::error);
  EXPECT_FALSE(set.comparisons.at(0).ratio);
  EXPECT_THAT(places(set.rankings.at(0)), testing::ElementsAre(testing::Key("0"), testing::Key("2")));
}

TEST(Sweep, TheWarmUpIsNeverASampleAndAFailedBaselineEndsIt) {
  Machine machine(1, slowdown(5));
  const Comparison row = machine.play(sweep_design(10s)).at(0);
  EXPECT_EQ(machine.processes["a"], 2 * (row.baseline_samples + 1));

  Machine broken(1, [](CaseResult& result, std::size_t /*side*/) { result = CaseResult{.status = Status::error}; });
  broken.process_time = 30s;
  EXPECT_THAT(broken.play(sweep_design(10s), 3), testing::Each(testing::Field(&Comparison::verdict, Verdict::error)));
  EXPECT_EQ(broken.processes["a"], 1);
}

TEST(Sweep, ABudgetThatIsGrantedCoversTheWarmUpToo) {
  int granted = 0;
  int refused = 0;
  for (Seconds budget = 400ms; budget < 700ms; budget += 10ms) {
    try {
      EXPECT_TRUE(Machine(1, slowdown(5)).play(sweep_design(budget + 1ms)).at(0).interval) << budget.count();
      ++granted;
    } catch (const support::InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(granted, 0);
  EXPECT_GT(refused, 0);
}

TEST(Sweep, ASlowCommandsFirstRunSaysHowLongTheVerdictsWillTake) {
  Machine machine(1, slowdown(5));
  machine.process_time = 10s;
  std::map<int, std::string> said;
  Design design = sweep_design(1000s);
  design.say = [&](const std::string& text) { said[machine.processes["a"]] = text; };
  machine.play(design);
  EXPECT_THAT(said[1], HasSubstr("9 rounds of 20.0 s, or about 200 s in all"));
}

TEST(TournamentSimulation, TheConfidenceHoldsOverAllPairsOfASweep) {
  // With no threshold, any interval that misses the truth breaks the tie.
  int broken = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Design design = sweep_design(3s, seed);
    design.criteria = {.threshold = 0, .confidence = 0.9};
    broken +=
        Machine(seed + 1'000'000, slowdown(1)).play_set(design, 6).rankings.at(0).standings.back().place > 1 ? 1 : 0;
  }
  EXPECT_LE(broken, 20);
}

TEST(RoundOrder, GivesEverySideEveryPlaceEquallyOften) {
  std::mt19937_64 random(1);
  RoundOrder order;
  std::map<std::pair<std::size_t, std::size_t>, int> places;
  for (int round = 0; round < 12; ++round) {
    const auto sides = order.next({0, 2, 3}, random);
    for (std::size_t place = 0; place < sides.size(); ++place) {
      ++places[{sides[place], place}];
    }
  }
  EXPECT_THAT(places, testing::Each(testing::Pair(testing::_, 4)));
}

}  // namespace
}  // namespace vmcost::tool
