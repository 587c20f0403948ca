// Watches other processes.
#pragma once

#include <sys/types.h>

#include <functional>

namespace vmcost::test {

/// Waits for `condition`, and gives up only after so long that it must be a hang.
bool eventually(const std::function<bool()>& condition);

/// False for a process that has ended, whether or not anybody has reaped it.
bool is_running(pid_t pid);

}  // namespace vmcost::test
