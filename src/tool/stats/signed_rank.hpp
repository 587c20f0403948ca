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
/// centre. Exact up to 100 pairs, and from the normal approximation, which errs on the safe side, beyond.
std::size_t critical_rank(std::size_t pairs, double risk);

/// The Hodges-Lehmann estimate: the median of the means of all pairs of differences.
double pseudo_median(std::span<const double> differences);

/// Absent with fewer than fewest_pairs(risk) differences. Ties only make it safer.
std::optional<Interval> signed_rank_interval(std::span<const double> differences, double risk);

/// When a running comparison may look at its data, and what each look costs.
///
/// Testing again after every pair would sooner or later find a difference in pure noise. So the risk is split
/// beforehand: a quarter over looks at fixed, growing numbers of pairs, and the rest for one last look at the end.
class Looks {
 public:
  /// `risk` is the chance of a false verdict on this one comparison.
  explicit Looks(double risk) : risk_(risk) {}

  /// The share of the look that is due at exactly this many pairs, if one is.
  std::optional<double> risk_at(std::size_t pairs) const;

  double last_risk() const;

  /// With fewer pairs than this the last look can say nothing.
  std::size_t fewest_pairs() const;

 private:
  double risk_;
};

}  // namespace vmcost::tool
