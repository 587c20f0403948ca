#pragma once

#include <string>

#include "tool/results/run.hpp"

namespace vmcost::tool {

/// The run as strict JSON in Google Benchmark's format. Rounds become repetitions, followed by their mean, median and
/// standard deviation. Skipped cases go to `context.skipped`, and each case's typical trace to `context.traces`.
std::string to_json(const Run& run);

}  // namespace vmcost::tool
