// When a running comparison may look at its data, and what each look costs.
//
// Testing again after every pair would sooner or later find a difference in pure noise. So the risk is split
// beforehand: a quarter over looks at fixed, growing numbers of pairs, and the rest for one last look when time is up.
// The shares add up to no more than the whole, so all the intervals hold together and any of them may end the test.
#pragma once

#include <cstddef>
#include <optional>

namespace vmcost::tool {

class Looks {
 public:
  /// `risk` is the chance that any interval of this one comparison misses the truth.
  explicit Looks(double risk) : risk_(risk) {}

  /// The share of the look that is due at exactly this many pairs, if one is.
  std::optional<double> risk_at(std::size_t pairs) const;

  /// The share of the last look. The clock must choose its moment, never the differences seen so far.
  double last_risk() const;

  /// With fewer pairs than this the last look can say nothing.
  std::size_t fewest_pairs() const;

 private:
  double risk_;
};

}  // namespace vmcost::tool
