#include "tool/comparison/comparison.hpp"

#include <cmath>

namespace vmcost::tool {

std::optional<double> Comparison::detectable() const {
  if (!interval || interval->low <= 0 || !std::isfinite(interval->high)) {
    return std::nullopt;
  }
  return std::sqrt(interval->high / interval->low) - 1;
}

Interval indifference(double threshold) { return {1 / (1 + threshold), 1 + threshold}; }

Verdict judge(double ratio, const Interval& interval, Direction better, double threshold) {
  const Interval band = indifference(threshold);
  if (!interval.contains(1) && !band.contains(ratio) && better != Direction::neither) {
    return (ratio > 1) == (better == Direction::higher) ? Verdict::better : Verdict::worse;
  }
  return band.contains(interval.low) && band.contains(interval.high) ? Verdict::same : Verdict::inconclusive;
}

}  // namespace vmcost::tool
