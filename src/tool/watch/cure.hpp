#pragma once

#include <vector>

#include "text/document.hpp"
#include "tool/watch/observation.hpp"

namespace vmcost::watch {

/// What to try against the worst place for which anything can work, and at what price. Where an allocator's setting
/// reaches the call, it ends with a `vmcost ab` line that runs as it stands.
std::vector<Snippet> advice_for(const Observation& seen);

}  // namespace vmcost::watch
