// How long `ab` may run, and whether that is enough to decide anything.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "tool/stats/signed_rank.hpp"
#include "tool/subjects/catalog.hpp"

namespace vmcost::tool {

/// What a selection takes.
struct Demand {
  std::size_t cases = 0;
  std::size_t comparisons = 0;
  double confidence = 0;
  /// Every side of every case, once.
  Seconds round{};
  /// What goes by before the first round, which the budget has to cover too.
  Seconds lead{};

  /// Each comparison has an equal share of the risk.
  Looks looks() const;
  /// The time in which every case gets an interval, and one of them enough rounds to show a change.
  Seconds least() const;
};

/// The most that may be spent: what was asked for, or else the limit of the default.
Seconds budget_limit(std::optional<Seconds> requested);

/// `requested`, or by default a minute, and longer if the selection needs it. Throws InputError if it is too short.
Seconds grant_budget(const Demand& demand, std::optional<Seconds> requested);

/// Throws as refuse_budget() if the demand, which is only a rough estimate, is far beyond the limit.
void check_estimate(const Demand& estimate, std::optional<Seconds> requested);

/// Throws the InputError that names the budget needed.
[[noreturn]] void refuse_budget(const Demand& demand, std::optional<Seconds> requested);

/// What a slow command will need, from its first run. Empty if the wait is too short to warn of.
std::string forecast_text(const Demand& estimate);

std::string plan_text(const Demand& demand, Seconds budget);

}  // namespace vmcost::tool
