// Sorts runs into those that may be compared over time: one program and one arm of a matrix, on one machine.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tool/results/run.hpp"

namespace vmcost::tool {

struct Track {
  /// The allocator's label, or for other programs what their files or the program are called.
  std::string label;
  std::string program;
  /// What tells its arm of a matrix from the others, if there are any.
  std::string arm;
  /// Empty if the runs say nothing of their machine.
  std::string machine;
  /// The label, and as much of the rest as tells this track from the others. No two are the same.
  std::string name;
  /// In the order given, and never empty.
  std::vector<const Run*> runs;
  /// Its paths set it apart from runs that it never took turns with. So its end does not show that it was given up.
  bool stands_apart = false;
  /// Nothing but those paths does, and they could as well name the periods of one history.
  bool is_undecided = false;
};

/// `runs` are oldest first. A context key or a part of the path tells arms apart if its values take turns, as those of
/// a matrix do and those of an upgrade do not. A machine is what `run --label machine=NAME` called it, or else its
/// hardware and host name. Hosted CI makes up a host name for each job, so a name counts only if it comes back.
///
/// Runs that are to be compared with these, as `later`, show which of their differences recur, and join no track.
std::vector<Track> tracks_of(const std::vector<const Run*>& runs, const std::vector<const Run*>& later = {});

/// Of these tracks, the one that a later run continues: the arm whose latest run has most of its context and path, and
/// its own machine if that arm has run there. Throws InputError if two arms are as likely. `tracks` is not empty.
const Track& track_continued(const std::vector<const Track*>& tracks, const Run& run);

std::vector<const Run*> addresses_of(std::span<const Run> runs);

/// Such as "AMD EPYC 7763, 2 CPUs". Empty if not recorded.
std::string hardware_of(const Context& context);

}  // namespace vmcost::tool
