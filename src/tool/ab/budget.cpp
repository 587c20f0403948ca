#include "tool/ab/budget.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "support/exit_code.hpp"
#include "support/units.hpp"
#include "text/wording.hpp"

namespace vmcost::tool {
namespace {

using namespace std::chrono_literals;

constexpr Seconds default_budget = 60s;
/// Beyond this the default grows only for what a selection cannot do without.
constexpr Seconds patience = 170s;
constexpr Seconds longest_default_budget = 10min;

/// With the fewest rounds, a single stray process blocks a verdict.
Seconds comfortable(const Demand& demand) { return 1.5 * demand.least(); }

std::string text_of(Seconds time) { return support::readable_time(time / 1ns); }

/// On average. Only a case that seems to have changed needs the further rounds that can show it among so many.
double fewest_rounds(const Demand& demand) {
  const auto for_interval = static_cast<double>(fewest_pairs(1 - demand.confidence));
  const auto for_change = static_cast<double>(demand.looks().fewest_pairs());
  return for_interval + ((for_change - for_interval) / static_cast<double>(std::max<std::size_t>(demand.cases, 1)));
}

std::string needs_text(const Demand& demand) {
  return fmt::format("the first verdicts{} need {:.0f} rounds of {}, or about {} in all",
                     demand.cases > 1 ? " on " + counted(demand.cases, "case") : "", fewest_rounds(demand),
                     text_of(demand.round), text_of(demand.least()));
}

}  // namespace

Looks Demand::looks() const {
  return Looks((1 - confidence) / static_cast<double>(std::max<std::size_t>(comparisons, 1)));
}

Seconds Demand::least() const { return lead + (round * fewest_rounds(*this)); }

Seconds budget_limit(std::optional<Seconds> requested) { return requested.value_or(longest_default_budget); }

Seconds grant_budget(const Demand& demand, std::optional<Seconds> requested) {
  if (demand.least() > budget_limit(requested)) {
    refuse_budget(demand, requested);
  }
  const Seconds ample = std::min(patience, 1.5 * demand.round * static_cast<double>(demand.looks().fewest_pairs()));
  return requested.value_or(std::clamp(std::max(ample, 1.25 * demand.least()), default_budget, longest_default_budget));
}

void check_estimate(const Demand& estimate, std::optional<Seconds> requested) {
  if (estimate.least() > 4 * budget_limit(requested)) {
    refuse_budget(estimate, requested);
  }
}

void refuse_budget(const Demand& demand, std::optional<Seconds> requested) {
  throw support::InputError(
      fmt::format("a budget of {} could decide nothing: {}.\nGive --budget {:.0f}s or more, or {}.",
                  text_of(budget_limit(requested)), needs_text(demand), std::ceil(comfortable(demand).count()),
                  demand.cases > 1 ? "choose fewer cases with --filter" : "measure something shorter"));
}

std::string forecast_text(const Demand& estimate) {
  return estimate.least() > default_budget ? fmt::format("If every run is as slow, {}.", needs_text(estimate)) : "";
}

std::string plan_text(const Demand& demand, Seconds budget) {
  return fmt::format("The budget is {}; {}.", text_of(budget), needs_text(demand));
}

}  // namespace vmcost::tool
