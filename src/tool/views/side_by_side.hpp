#pragma once

#include <vector>

#include "text/document.hpp"
#include "tool/results/run.hpp"
#include "tool/subjects/catalog.hpp"

namespace vmcost::tool {

/// A table for each question, with the runs side by side, and then what their marks mean. Cases that every run skipped
/// or did not get to are left out.
Document side_by_side(const Catalog& catalog, const std::vector<Run>& runs);

}  // namespace vmcost::tool
