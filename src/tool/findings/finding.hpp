// What the results say, in sentences. A finding claims only what was measured, and only differences beyond the noise.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tool/comparison/comparison.hpp"
#include "tool/results/run.hpp"
#include "tool/tracking/trend.hpp"

namespace vmcost::tool {

/// All text is plain, and may hold users' labels.
struct Finding {
  std::string topic;
  std::string headline;
  std::vector<std::string> details;
  /// What to do about it, and the library call or option that does it. Either may be empty.
  std::string advice;
  std::string code;
  /// The id of the report's figure or section that shows it.
  std::string figure;
  std::vector<const Case*> evidence;
};

struct NamedRun {
  std::string name;
  const Run* run = nullptr;
};

/// The findings from runs that were made on one machine. Where two measured a case under one allocator, the later in
/// the list counts.
std::vector<Finding> findings_of(std::span<const NamedRun> runs);

/// One for each pair of sides.
std::vector<Finding> findings_of(const ComparisonSet& set);

/// None if no series is long enough to judge.
std::vector<Finding> findings_of(const Trend& trend);

/// How to read the figures in brackets.
std::string uncertainty_note();

/// For a terminal.
std::string finding_text(const Finding& finding);

}  // namespace vmcost::tool
