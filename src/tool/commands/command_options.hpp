// The options of `ab` that say which commands to run, and what to take from them.
#pragma once

#include <vector>

#include "tool/ab/sides.hpp"
#include "tool/commands/command.hpp"
#include "tool/comparison/comparison.hpp"
#include "tool/comparison/criteria.hpp"

namespace vmcost::tool {

/// They refer to `choice`.
std::vector<Option> command_options(SideChoice& choice);

/// Tells `metrics` of the job's figures, and the job what to measure. Throws InputError for a metric that it cannot
/// have.
void settle_metrics(MetricChoice& metrics, Job& job);

/// Adds to the verdicts what only the commands could tell, such as the unit of each figure.
void describe_commands(ComparisonSet& set, const SideChoice& choice);

}  // namespace vmcost::tool
