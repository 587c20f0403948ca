// Decides which stored runs are to be compared with which.
#pragma once

#include <string>
#include <vector>

#include "tool/results/run.hpp"

namespace vmcost::tool {

/// One argument of `compare`.
struct StoredRuns {
  /// Oldest first.
  std::vector<Run> runs;
  bool is_folder = false;
};

struct Match {
  std::string baseline_label;
  std::string candidate_label;
  /// Oldest first. One of the two may be empty.
  std::vector<const Run*> baseline;
  std::vector<const Run*> candidate;
};

/// Two files are compared whatever their labels. Otherwise the earlier runs are divided into tracks, and each new run
/// meets the one that it is most like. Adds a sentence to `notes` for what it leaves out, and throws InputError if a
/// single file has no counterpart, or a run has two.
std::vector<Match> match_runs(const StoredRuns& baseline, const StoredRuns& candidate, std::vector<std::string>& notes);

/// One case in every run of a match that has it, oldest first.
struct CaseHistory {
  std::string_view name;
  std::vector<const CaseResult*> baseline;
  std::vector<const CaseResult*> candidate;
  /// Whether it had been dropped from the suite before the latest baseline run, and has not come back.
  bool retired = false;

  /// The result that speaks for the baseline, or null: the latest. An old failure or skip does not matter while any run
  /// has figures, unless the candidate is skipped just as the run before it was.
  const CaseResult* current_baseline() const;
};

/// In the order of the candidate, followed by the cases that only the baseline has.
std::vector<CaseHistory> case_histories(const Match& match);

}  // namespace vmcost::tool
