#include "tool/ab/experiment.hpp"

#include <algorithm>
#include <set>

#include "tool/ab/contest.hpp"
#include "tool/ab/order.hpp"

namespace vmcost::tool {
namespace {

struct Slot {
  Contest contest;
  RoundOrder order;
  Seconds spent{};

  bool is_open() const { return !contest.open_sides().empty(); }
  Seconds round_time() const { return spent / static_cast<double>(contest.rounds()); }
};

class Experiment {
 public:
  Experiment(const Design& design, Laboratory& laboratory)
      : design_(design), laboratory_(laboratory), random_(design.seed) {
    for (const std::string& name : design.cases) {
      slots_.push_back({Contest(name, design.labels, design.criteria)});
    }
  }

  /// The first round also shows how long a round takes and how many comparisons share the risk.
  Demand first_round() {
    Demand demand{.confidence = design_.criteria.confidence};
    std::size_t tried = 0;
    for (Slot& slot : slots_) {
      play_round(slot);
      ++tried;
      if (slot.is_open()) {
        ++demand.cases;
        demand.comparisons += slot.contest.open_comparisons();
        demand.round += slot.spent;
      }
      if (demand.least() > budget_limit(design_.budget)) {
        const double scale = static_cast<double>(slots_.size()) / static_cast<double>(tried);
        refuse_budget({demand.cases + slots_.size() - tried, demand.comparisons * slots_.size() / tried,
                       demand.confidence, demand.round * scale},
                      design_.budget);
      }
    }
    design_.criteria.metrics.require_present(metrics_);
    return demand;
  }

  void spend(Seconds budget, const Looks& looks) {
    while (Slot* slot = next_slot(budget - laboratory_.elapsed(), looks.fewest_pairs())) {
      laboratory_.progressed(static_cast<std::size_t>(std::ranges::count_if(slots_, &Slot::is_open)), budget);
      play_round(*slot);
      slot->contest.look(looks);
    }
  }

  std::vector<Comparison> conclude(const Looks& looks) {
    std::vector<Comparison> rows;
    for (std::size_t side = 1; side < design_.labels.size(); ++side) {
      for (Slot& slot : slots_) {
        slot.contest.finish(looks);
        std::ranges::copy(slot.contest.comparisons(side), std::back_inserter(rows));
      }
    }
    return rows;
  }

 private:
  void play_round(Slot& slot) {
    const Seconds start = laboratory_.elapsed();
    std::vector<std::optional<Case>> results(design_.labels.size());
    for (const std::size_t side : slot.order.next(slot.contest.open_sides(), random_)) {
      results[side] = laboratory_.measure(slot.contest.name(), side);
      if (const std::optional<Case>& result = results[side]) {
        std::ranges::for_each(result->metrics, [&](const auto& entry) { metrics_.insert(entry.first); });
      }
    }
    slot.contest.add_round(results);
    slot.spent += laboratory_.elapsed() - start;
  }

  /// All get the fewest rounds that can decide, and then equal time. How near a case is to a verdict plays no part:
  /// that would make the moment of its last look depend on its luck.
  Slot* next_slot(Seconds left, std::size_t fewest_rounds) {
    const auto claim = [&](const Slot& slot) {
      return std::pair(std::min(slot.contest.rounds(), fewest_rounds), slot.spent);
    };
    Slot* next = nullptr;
    for (Slot& slot : slots_) {
      if (slot.is_open() && slot.round_time() <= left && (next == nullptr || claim(slot) < claim(*next))) {
        next = &slot;
      }
    }
    return next;
  }

  const Design& design_;
  Laboratory& laboratory_;
  std::mt19937_64 random_;
  std::vector<Slot> slots_;
  std::set<std::string> metrics_;
};

}  // namespace

std::vector<Comparison> run_experiment(const Design& design, Laboratory& laboratory) {
  Experiment experiment(design, laboratory);
  const Demand demand = experiment.first_round();
  if (demand.cases > 0) {
    const Seconds budget = grant_budget(demand, design.budget);
    laboratory.planned(demand, budget);
    try {
      experiment.spend(budget, demand.looks());
    } catch (const Interruption&) {
      return experiment.conclude(demand.looks());
    }
  }
  return experiment.conclude(demand.looks());
}

}  // namespace vmcost::tool
