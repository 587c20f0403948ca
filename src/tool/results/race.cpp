#include "tool/results/race.hpp"

#include <algorithm>

#include "tool/results/metric.hpp"

namespace vmcost::tool {

std::optional<bool> has_enough_trials(const Case& entry) {
  // Rounds that are each too short to convince may do so together.
  if (const Samples* predicted = entry.find("control_events")) {
    return predicted->total() >= convincing_count;
  }
  const Samples* conclusive = entry.find("conclusive");
  return conclusive ? std::optional(conclusive->total() > 0) : std::nullopt;
}

bool has_faults(const Case& entry) {
  return std::ranges::any_of(
      entry.metrics, [](const auto& metric) { return traits_of(metric.first).is_fault && metric.second.total() > 0; });
}

}  // namespace vmcost::tool
