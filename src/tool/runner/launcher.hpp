#pragma once

#include <chrono>
#include <functional>

#include "support/process.hpp"

namespace vmcost::tool {

/// Runs a process to its end or to the timeout. It is support::run_process, but for tests.
using Launcher = std::function<support::ProcessResult(const support::ProcessSpec&, std::chrono::nanoseconds timeout)>;

}  // namespace vmcost::tool
