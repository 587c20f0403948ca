// Sorts runs into those that may be compared over time: one program, under one allocator, on one machine.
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
  /// Empty if the runs say nothing of their machine.
  std::string machine;
  /// The label, and as much of the rest as tells this track from the others.
  std::string name;
  /// In the order given, and never empty.
  std::vector<const Run*> runs;
};

/// A machine is what `run --label machine=NAME` called it, or else its hardware and host name. Hosted CI makes up a
/// host name for each job, so a name counts only if it comes back.
std::vector<Track> tracks_of(std::span<const Run> runs);

/// Such as "AMD EPYC 7763, 2 CPUs". Empty if not recorded.
std::string hardware_of(const Context& context);

}  // namespace vmcost::tool
