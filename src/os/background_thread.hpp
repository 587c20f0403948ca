#pragma once

#include <functional>
#include <thread>
#include <vector>

namespace vmcost::detail {

/// Starts a thread that keeps out of the application's way: it takes no signals, and runs as SCHED_BATCH, which has a
/// normal share of the CPU but never preempts the thread that wakes it. SCHED_IDLE could starve it while it holds the
/// mmap lock. Where the policy is refused the thread runs as a normal one. If `cpus` are given and it cannot be
/// pinned to them, this throws and `body` never runs.
std::thread start_background_thread(const char* name, const std::vector<int>& cpus, std::function<void()> body);

}  // namespace vmcost::detail
