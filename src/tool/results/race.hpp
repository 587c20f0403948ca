// What the rounds of a race show together.
#pragma once

#include <optional>

#include "tool/results/run.hpp"

namespace vmcost::tool {

/// The benchmarks' own rule for `conclusive`: seeing none means something where five were to be expected.
inline constexpr double convincing_count = 5;

/// Whether the trials of all rounds were enough for no fault to mean something. Absent for a case that is no race.
std::optional<bool> has_enough_trials(const Case& entry);

/// Whether any round saw a broken guarantee, such as `violations`.
bool has_faults(const Case& entry);

/// A race that saw no fault, and could hardly have seen one.
inline bool is_inconclusive(const Case& entry) {
  return !has_enough_trials(entry).value_or(true) && !has_faults(entry);
}

}  // namespace vmcost::tool
