// Lets many small samples lend each other what they know about the noise: the empirical Bayes moderation of Smyth
// (2004). A variance from five rounds is often far too small by luck, and among hundreds of cases some always are.
#pragma once

#include <span>

namespace vmcost::tool {

struct Variance {
  double value = 0;
  /// Degrees of freedom.
  double freedom = 0;
};

/// Pulls each variance towards what is usual among them, and adds the degrees of freedom that this is worth: the more
/// alike they are, the more. Zeros, and sets too small to learn from, are left as they are.
void moderate(std::span<Variance* const> variances);

}  // namespace vmcost::tool
