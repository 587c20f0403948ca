// Where one series of figures moved. The gate's method for stored runs decides each question; this only chooses which
// runs to hold against which.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "tool/comparison/criteria.hpp"
#include "tool/results/estimate.hpp"

namespace vmcost::tool {

/// A level counts as lasting once this many runs in a row have shown it.
inline constexpr std::size_t lasting_runs = 3;
/// What is usual is learnt from at most this many runs. So a level that was left longer ago is forgotten.
inline constexpr std::size_t remembered_runs = 20;

struct Shift {
  /// The first value that is nearer to the new level than to the old.
  std::size_t index = 0;
  /// The first of the values that proved it. For a creep, these are the furthest that it went.
  std::size_t shown_at = 0;
  double before = 0;
  double after = 0;
  bool is_creep = false;
  /// It only goes back to a level that the series had left not long before.
  bool is_return = false;
  /// No later shift has undone it, and the last value is still past the threshold.
  bool lasts = true;
  /// It may be noise all the same, since the last value, or several since, lie within that of the old level.
  bool in_doubt = false;
};

struct Course {
  std::vector<Shift> shifts;
  /// The runs that the latest one is to be judged by, if they are not simply those before it. Either shifts have been
  /// taken out of them, or they precede a stretch that proves no shift but looks worse, as the latest run does.
  std::vector<Estimate> usual;
};

/// `runs` are finite, and oldest first. `recent` is how many of them count as the latest.
Course follow(std::span<const Estimate> runs, const schema::Counter& meaning, const Criteria& criteria,
              std::size_t recent);

}  // namespace vmcost::tool
