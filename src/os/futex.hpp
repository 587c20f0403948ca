// futex(2), private to the process. Unlike std::atomic::wait it takes a deadline, and waking is safe in a signal
// handler.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace vmcost::detail {

/// Sleeps while `word` holds `expected`, at most until `deadline`. It may return early, so call it in a loop.
void futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
                std::chrono::steady_clock::time_point deadline);

void futex_wake_all(const std::atomic<std::uint32_t>& word);

}  // namespace vmcost::detail
