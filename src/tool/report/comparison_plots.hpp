#pragma once

#include "text/document.hpp"
#include "tool/comparison/comparison.hpp"

namespace vmcost::tool {

/// The ratios with their intervals, and the figures of sides that were ranked. page/comparison_figure.js draws them.
Document plots_of(const ComparisonSet& set);

}  // namespace vmcost::tool
