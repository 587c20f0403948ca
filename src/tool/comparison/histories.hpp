#pragma once

#include <string_view>
#include <vector>

#include "tool/comparison/matching.hpp"

namespace vmcost::tool {

/// One case in every run of a match that has it, oldest first.
struct CaseHistory {
  std::string_view name;
  std::vector<const Case*> baseline;
  std::vector<const Case*> candidate;
  /// Whether it had been dropped from the suite before the latest baseline run, and has not come back.
  bool retired = false;
};

/// In the order of the candidate, followed by the cases that only the baseline has.
std::vector<CaseHistory> case_histories(const Match& match);

/// The one of a side's cases that speaks for it, or null: the latest. On the baseline's side an old failure or skip
/// does not matter while any run has figures.
const Case* current_baseline(const CaseHistory& history);
const Case* current_candidate(const CaseHistory& history);

}  // namespace vmcost::tool
