// What `vmcost run` prints before and after it measures.
#pragma once

#include <string>
#include <vector>

#include "text/document.hpp"
#include "tool/results/run.hpp"
#include "tool/runner/plan.hpp"

namespace vmcost::tool {

/// How much will run, for how long, and in how much memory.
std::string plan_text(const Plan& plan);

/// The machine, a table for each question, and what was skipped or failed. `runs` has one entry for each lane.
Document run_tables(const Plan& plan, const std::vector<Run>& runs);

/// For a run whose tables would bury its findings: the machine, those findings, and what failed.
Document short_summary(const Plan& plan, const std::vector<Run>& runs, const Document& findings);

/// `jemalloc 5.3.0`, or `tuned (jemalloc 5.3.0, retain=false)` where the label does not say it all.
std::string allocator_text(const Context& context);

}  // namespace vmcost::tool
