#pragma once

#include <string>

#include "tool/comparison/comparison.hpp"

namespace vmcost::tool {

/// A table for each pair of sides, then the trades, the notes and the count of each verdict.
std::string comparisons_for_terminal(const ComparisonSet& set);

/// The same for a pull request. What changed or failed comes first, and a long remainder is folded away.
std::string comparisons_as_markdown(const ComparisonSet& set);

}  // namespace vmcost::tool
