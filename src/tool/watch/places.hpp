// Groups the slow calls that one place in a program makes again and again.
#pragma once

#include <string>
#include <vector>

#include "tool/watch/observation.hpp"

namespace vmcost::watch {

/// The calls of one kind that came from the same functions. They point into the observation, and the worst is first.
using Place = std::vector<const Call*>;

/// Where calls caused a stall or worked for long. The longest stall comes first, and after the stalls the longest call.
std::vector<Place> slow_places(const Observation& seen);

/// The stack as a person skims it: names without their arguments, and without the standard libraries' frames.
std::vector<std::string> brief_stack(const Call& call);

}  // namespace vmcost::watch
