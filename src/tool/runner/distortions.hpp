#pragma once

#include <string>
#include <vector>

#include "os/system_files.hpp"
#include "tool/results/context.hpp"

namespace vmcost::tool {

struct Distortion {
  std::string subject;
  /// What was found, what it does to the results, and what to do about it.
  std::string explanation;
};

/// What will distort results, judged from a benchmark program's context, the system's files and the environment.
/// What cannot be read raises nothing.
std::vector<Distortion> find_distortions(const Context& context,
                                         const detail::SystemFiles& files = detail::SystemFiles());

}  // namespace vmcost::tool
