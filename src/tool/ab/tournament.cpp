#include "tool/ab/tournament.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "tool/comparison/paired.hpp"
#include "tool/results/conditions.hpp"
#include "tool/runner/rounds.hpp"

namespace vmcost::tool {
namespace {

/// One metric of one case, between two sides.
struct Duel {
  std::size_t baseline = 0;
  std::size_t candidate = 0;
  std::string metric;
  bool is_settled = false;
};

/// What is still open about one trial.
struct Questions {
  std::vector<Duel> duels;
  bool wants_rounds = true;
  /// After how many rounds `wants_rounds` was worked out.
  std::size_t asked_at = 0;
};

class Tournament {
 public:
  Tournament(const Design& design, std::vector<Side>& sides)
      : design_(design), sides_(sides), random_(design.seed), questions_(design.cases.size()) {
    for (const std::string& name : design.cases) {
      trials_.push_back(make_trial(name, sides));
    }
  }

  /// Refuses a hopeless budget before anything runs. A near miss is left to the first round.
  void check_estimates() const {
    Demand demand{trials_.size(), trials_.size(), design_.criteria.confidence};
    for (const Trial& trial : trials_) {
      demand.round += estimate_of(trial);
    }
    check_estimate(demand, design_.budget);
  }

  /// Fills the caches that a first run would pay for. Only a failure is kept, and the baseline's ends everything.
  void warm_up() {
    design_.say("Warming up: the command runs once on each side.");
    Trial& trial = trials_.front();
    for (std::size_t side = 0; side < sides_.size() && !trial.players.empty(); ++side) {
      Outcome outcome = sides_[side].measure(sides_[side].catalog().cases.front());
      if (outcome.result.status == Status::error) {
        trial.results[side] = std::move(outcome.result);
        std::erase_if(trial.players, [&](std::size_t player) { return player == side || side == 0; });
      } else if (side == 0) {
        forecast(outcome);
      }
    }
    // A warm-up that hung must be reported as that, and not as a budget that is too short.
    demand_.lead = trial.players.size() == sides_.size() ? design_.elapsed() : Seconds();
  }

  /// The first round also shows how long a round takes and how many comparisons share the risk.
  void first_round() {
    const auto claim = [&](std::size_t i) { return trials_[i].rounds == 0 ? Schedule::Claim({0, {}}) : std::nullopt; };
    play_rounds(trials_, sides_, {.claim = claim, .after_round = [&](std::size_t i) { add_demand(i); }}, random_);
    std::set<std::string> metrics;
    for (std::size_t i = 0; i < trials_.size(); ++i) {
      questions_[i].duels = duels_of(trials_[i]);
      for (const std::size_t side : trials_[i].players) {
        std::ranges::for_each(trials_[i].result(side)->metrics, [&](const auto& it) { metrics.insert(it.first); });
      }
    }
    design_.criteria.metrics.require_present(metrics);
  }

  void spend() {
    if (demand_.cases == 0) {
      return;
    }
    budget_ = grant_budget(demand_, design_.budget);
    design_.say(plan_text(demand_, budget_));
    play_rounds(trials_, sides_,
                {.claim = [&](std::size_t i) { return claim_of(i); }, .after_round = [&](std::size_t i) { look(i); }},
                random_);
  }

  ComparisonSet conclude() const {
    ComparisonSet set{"ab", design_.criteria.confidence, design_.criteria.threshold};
    std::vector<std::vector<Comparison>> by_candidate(sides_.size());
    for (std::size_t i = 0; i < trials_.size(); ++i) {
      std::vector<Comparison> pairs;
      for (const Duel& duel : questions_[i].duels) {
        pairs.push_back(judge(trials_[i], duel, demand_.looks().last_risk()).row);
        if (duel.baseline == 0) {
          by_candidate[duel.candidate].push_back(pairs.back());
        }
      }
      if (design_.is_ranked) {
        std::ranges::move(rank(entrants_of(trials_[i]), pairs, design_.criteria.metrics, design_.command),
                          std::back_inserter(set.rankings));
      }
    }
    for (std::size_t side = 1; side < sides_.size(); ++side) {
      std::ranges::move(by_candidate[side], std::back_inserter(set.comparisons));
      Words& retrial = set.retrials[sides_[side].label] = design_.retrial;
      retrial.insert(retrial.begin(), {"--budget", fmt::format("{:.0f}s", std::ceil(2 * budget_.count()))});
    }
    return set;
  }

 private:
  Seconds estimate_of(const Trial& trial) const {
    Seconds estimate{};
    for (const std::size_t side : trial.players) {
      estimate += sides_[side].find(trial.name)->estimate;
    }
    return estimate;
  }

  /// A first run may be slow for its cold caches, so only a hopeless budget is refused.
  void forecast(const Outcome& first) const {
    const std::size_t comparisons = design_.criteria.metrics.among({&first.result}).size() * (sides_.size() - 1);
    const Seconds round = first.elapsed * sides_.size();
    const Demand estimate{1, comparisons, design_.criteria.confidence, round, round};
    check_estimate(estimate, design_.budget);
    if (const std::string text = forecast_text(estimate); !text.empty()) {
      design_.say(text);
    }
  }

  /// Every candidate meets the baseline. For a ranking, the candidates also meet each other.
  std::vector<Duel> duels_of(const Trial& trial) const {
    std::vector<Duel> duels;
    for (std::size_t baseline = 0; baseline < (design_.is_ranked ? sides_.size() : 1); ++baseline) {
      for (std::size_t candidate = baseline + 1; candidate < sides_.size(); ++candidate) {
        for (const auto& metric : design_.criteria.metrics.rows_for(trial.result(baseline), trial.result(candidate))) {
          duels.push_back({baseline, candidate, metric});
        }
      }
    }
    return duels;
  }

  static std::size_t count_open(const Trial& trial, const std::vector<Duel>& duels) {
    const auto plays = [&](std::size_t side) { return std::ranges::binary_search(trial.players, side); };
    return static_cast<std::size_t>(std::ranges::count_if(
        duels, [&](const Duel& duel) { return !duel.is_settled && plays(duel.baseline) && plays(duel.candidate); }));
  }

  void add_demand(std::size_t index) {
    const Trial& trial = trials_[index];
    if (const std::size_t open = count_open(trial, duels_of(trial)); open > 0) {
      // A disturbed process is slow for the samples that it takes again, which is no reason to refuse a budget.
      const bool is_disturbed = std::ranges::any_of(
          trial.players, [&](std::size_t side) { return holds(schema::disturbed, *trial.result(side)); });
      ++demand_.cases;
      demand_.comparisons += open;
      demand_.round += is_disturbed ? std::min(estimate_of(trial), trial.spent) : trial.spent;
    }
    if (const std::size_t tried = index + 1; demand_.least() > budget_limit(design_.budget)) {
      refuse_budget({demand_.cases + trials_.size() - tried, demand_.comparisons * trials_.size() / tried,
                     demand_.confidence, demand_.round * trials_.size() / tried, demand_.lead},
                    design_.budget);
    }
  }

  PairedRow judge(const Trial& trial, const Duel& duel, double risk) const {
    return compare_paired({trial.name, duel.metric, sides_[duel.baseline].label, sides_[duel.candidate].label},
                          trial.result(duel.baseline), trial.result(duel.candidate), design_.criteria, risk);
  }

  /// Only the looks that the risk has paid for may settle a duel.
  void look(std::size_t index) {
    if (const std::optional<double> risk = demand_.looks().risk_at(trials_[index].rounds)) {
      for (Duel& duel : questions_[index].duels) {
        duel.is_settled = duel.is_settled || judge(trials_[index], duel, *risk).outlook == Outlook::settled;
      }
    }
    std::size_t settled = 0;
    for (std::size_t i = 0; i < trials_.size(); ++i) {
      settled += count_open(trials_[i], questions_[i].duels) == 0 ? 1U : 0U;
    }
    design_.show(fmt::format("{} of {} settled", settled, trials_.size()), budget_);
  }

  bool wants_rounds(std::size_t index) {
    Questions& questions = questions_[index];
    const Trial& trial = trials_[index];
    // Each look at a doubt is a chance to pass by luck, so the next one waits until the rounds have grown by half.
    if (trial.rounds > questions.asked_at + (questions.wants_rounds ? questions.asked_at / 2 : 0)) {
      questions.asked_at = trial.rounds;
      questions.wants_rounds = std::ranges::any_of(questions.duels, [&](const Duel& duel) {
        return !duel.is_settled && judge(trial, duel, demand_.looks().last_risk()).outlook == Outlook::urgent;
      });
    }
    return questions.wants_rounds;
  }

  /// Cases get the rounds that can show a change, and then equal time. The more cases there are, the more of them look
  /// worse by chance, so up to half of the budget is kept for those.
  Schedule::Claim claim_of(std::size_t index) {
    const Trial& trial = trials_[index];
    const Seconds now = design_.elapsed();
    const Seconds shared = budget_ * (1 + (1 / static_cast<double>(demand_.cases))) / 2;
    if (count_open(trial, questions_[index].duels) == 0 || now + (trial.spent / trial.rounds) > budget_ ||
        (now > shared && !wants_rounds(index))) {
      return std::nullopt;
    }
    return std::pair(std::min(trial.rounds, demand_.looks().fewest_pairs()), trial.spent);
  }

  std::vector<Entrant> entrants_of(const Trial& trial) const {
    std::vector<Entrant> entrants;
    entrants.reserve(sides_.size());
    for (std::size_t side = 0; side < sides_.size(); ++side) {
      entrants.push_back({sides_[side].label, sides_[side].allocator, trial.result(side)});
    }
    return entrants;
  }

  const Design& design_;
  std::vector<Side>& sides_;
  std::mt19937_64 random_;
  std::vector<Trial> trials_;
  /// One for each trial.
  std::vector<Questions> questions_;
  Demand demand_{.confidence = design_.criteria.confidence};
  Seconds budget_{};
};

}  // namespace

ComparisonSet run_tournament(const Design& design, std::vector<Side>& sides) {
  Tournament tournament(design, sides);
  tournament.check_estimates();
  if (!design.command.empty()) {
    tournament.warm_up();
  }
  tournament.first_round();
  try {
    tournament.spend();
  } catch (const Interruption&) {
    return tournament.conclude();
  }
  return tournament.conclude();
}

}  // namespace vmcost::tool
