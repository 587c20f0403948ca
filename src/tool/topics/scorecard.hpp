// The table of costs by allocator. It has no single score, because no two programs weigh these costs alike.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "text/document.hpp"
#include "tool/comparison/ranking.hpp"

namespace vmcost::tool {

/// The table, and a line for each side on where it is best and what it costs. The columns follow `labels`, and any
/// other sides come after those. It has no heading, and is empty if no ranking is of one of the scorecard's costs.
Document scorecard(std::span<const Ranking> rankings, std::vector<std::string> labels = {});

}  // namespace vmcost::tool
