// Lasting shifts in a series of runs. segmentation.hpp proposes where they are; each proposal must then pass a test
// whose false alarms are shared out over every place in every series that is examined.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace vmcost::tool {

/// A level counts as lasting once this many runs have shown it.
inline constexpr std::size_t lasting_runs = 3;

struct ShiftRules {
  /// The accepted chance of any false shift in this series. Divide it by the number of series that share a gate.
  double false_alarm_rate = 0.01;
  /// The larger level must exceed the smaller by this share of it.
  double threshold = 0.1;
  /// A difference no larger than this is none, whatever the ratio.
  double floor = 0;
};

struct ChangePoint {
  /// The first value at the new level.
  std::size_t index = 0;
  /// The medians of the stretches on either side.
  double before = 0;
  double after = 0;
  /// The series still ends beyond `before`, on the side to which it shifted.
  bool lasts = false;
};

/// The shifts among finite `values`, in order. Noise is taken as proportional to the level where all are positive.
std::vector<ChangePoint> find_shifts(std::span<const double> values, const ShiftRules& rules);

}  // namespace vmcost::tool
