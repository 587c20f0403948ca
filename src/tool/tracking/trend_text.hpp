#pragma once

#include "text/document.hpp"
#include "tool/tracking/trend.hpp"

namespace vmcost::tool {

/// A trend in words and plots, for a terminal and for the page. The slowdowns lead, grouped by commit.
Document describe(const Trend& trend);

}  // namespace vmcost::tool
