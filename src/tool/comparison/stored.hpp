// Compares runs that were made at different times.
#pragma once

#include "tool/comparison/comparison.hpp"
#include "tool/comparison/criteria.hpp"
#include "tool/comparison/matching.hpp"

namespace vmcost::tool {

/// Throws InputError if the runs cannot be matched, or no case has a metric that was asked for.
ComparisonSet compare_stored(const StoredRuns& baseline, const StoredRuns& candidate, const Criteria& criteria);

}  // namespace vmcost::tool
