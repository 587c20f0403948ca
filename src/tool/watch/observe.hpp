#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "support/process.hpp"
#include "tool/watch/observation.hpp"

namespace vmcost::watch {

struct WatchedRun {
  Observation seen;
  support::ProcessResult result;
};

/// Runs a command in the foreground and watches it until it ends.
WatchedRun observe(const std::vector<std::string>& command, const support::EnvironmentChanges& environment,
                   std::chrono::nanoseconds above);

}  // namespace vmcost::watch
