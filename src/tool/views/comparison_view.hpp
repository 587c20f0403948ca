// The one place where comparisons and rankings are put into words.
#pragma once

#include <string>
#include <vector>

#include "text/document.hpp"
#include "tool/comparison/comparison.hpp"

namespace vmcost::tool {

/// A table for each pair of sides with the gravest cases first, then the notes, the count of each verdict and the
/// rankings. Of a long table, only the rows that need a look are shown unless `is_whole` is set.
Document describe(const ComparisonSet& set, bool is_whole = true);

/// Each case's leading ranking, if there are only a few cases: who is best, the figures that it may have been paid
/// with, and how to use a clear winner.
Document describe(const std::vector<Ranking>& rankings);

/// `+4.2%` from half to double, and `12.3×` or `48× smaller` beyond. Empty if there is no ratio.
std::string change_text(const Comparison& row);

/// `+1.0% to +7.5%`, in the style of change_text. Empty if there is no interval, or it would add nothing.
std::string interval_text(const Comparison& row);

}  // namespace vmcost::tool
