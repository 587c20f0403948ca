// Cuts a series into level stretches: penalised optimal partitioning under the biweight loss, after Fearnhead and
// Rigaill, "Changepoint Detection in the Presence of Outliers" (JASA 114, 2019). The loss of one value is capped, so
// that no spike, however tall, pays for a cut.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace vmcost::tool {

/// Values further than this many standard deviations from their level all cost the same.
inline constexpr double outlier_distance = 3;

/// The index at which each stretch but the first begins, in order. `noise` is the standard deviation about a level, and
/// must be positive. No stretch is shorter than `shortest`.
std::vector<std::size_t> best_cuts(std::span<const double> values, double noise, std::size_t shortest);

}  // namespace vmcost::tool
