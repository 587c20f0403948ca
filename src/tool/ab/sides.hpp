// Turns the flags of `ab` into the sides to compare.
#pragma once

#include <string>
#include <vector>

#include "tool/subjects/any_command.hpp"

namespace vmcost::tool {

/// What the user gave for the sides to differ in. They differ in their program or in their allocator, never in both.
struct SideChoice {
  std::vector<std::string> allocators;
  /// Each is `[LABEL=]PATH`, of a program or of a folder with vmcost's programs.
  std::vector<std::string> binaries;
  /// Lines for the shell, and their labels.
  std::vector<std::string> commands;
  std::vector<std::string> names;
  std::shared_ptr<Job> job = std::make_shared<Job>();

  /// The first side's command. Empty if the sides are benchmarks.
  Words command(const Workload& workload) const;
};

/// With no binary and no command, the sides run the workload's arguments, or else the suite beside this program. Throws
/// InputError.
std::vector<Side> make_sides(const SideChoice& choice, const Workload& workload);

struct CaseChoice {
  std::vector<std::string> names;
  /// How many were left out for not being headline cases.
  std::size_t others = 0;
};

/// The cases of any side. Unless the user has chosen with a filter or a profile, only the headline ones, if any are.
CaseChoice choose_cases(const std::vector<Side>& sides, const Workload& workload);

}  // namespace vmcost::tool
