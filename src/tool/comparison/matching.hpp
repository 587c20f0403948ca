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

/// Two files are compared whatever their labels. Otherwise runs are matched by allocator label, and other programs'
/// files by name or, failing that, by the cases they share. Adds a sentence to `notes` for what it leaves out, and
/// throws InputError if a single file has no counterpart.
std::vector<Match> match_runs(const StoredRuns& baseline, const StoredRuns& candidate, std::vector<std::string>& notes);

}  // namespace vmcost::tool
