// Wilcoxon's signed-rank interval for the centre of paired differences. It asks only that they be symmetric about that
// centre, which a random order within each pair provides, so one wild process counts for no more than one rank.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "tool/stats/summary.hpp"

namespace vmcost::tool {

/// The fewest pairs that give any interval with a chance of at most `risk` to miss the centre.
std::size_t fewest_pairs(double risk);

/// The largest k for which P(W < k) <= risk / 2, where W is the signed-rank sum of `pairs` differences about their true
/// centre. Exact up to 200 pairs, and from the normal approximation, which errs on the safe side, beyond.
std::size_t critical_rank(std::size_t pairs, double risk);

/// The Hodges-Lehmann estimate: the median of the means of all pairs of differences.
double pseudo_median(std::span<const double> differences);

/// Absent with fewer than fewest_pairs(risk) differences. Ties only make it safer.
std::optional<Interval> signed_rank_interval(std::span<const double> differences, double risk);

}  // namespace vmcost::tool
