// Times the program's calls, and records the slow ones.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "preload/watch/attachment.hpp"
#include "preload/watch/record.hpp"
#include "preload/watch/work.hpp"

namespace vmcost::watch {

/// Whether this thread is inside a Timer's call. What an allocator does on that call's behalf is not timed again.
inline constinit thread_local bool in_timed_call = false;

/// The process's resident memory, or SlowCall::unknown_bytes. Like everything here, it keeps errno.
std::uint64_t resident_bytes() noexcept;

/// Times one call, from its construction to stop().
class Timer {
 public:
  Timer() noexcept;
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

  /// False for a call inside another, and in a process that nobody watches.
  bool is_timing() const noexcept { return is_timing_; }

  /// Stops the clock, and says whether the call was slow.
  bool stop() noexcept;
  void record_as(const char* name, std::uint64_t bytes) const noexcept;

 private:
  bool is_timing_;
  Duration start_{};
  Duration end_{};
  Duration cpu_at_start_{};
};

/// Returns what `call` does.
template <class Call>
[[gnu::noinline]] auto timed(const char* name, std::uint64_t bytes, Call call) noexcept {
  Timer timer;
  const auto result = call();
  if (timer.stop()) {
    timer.record_as(name, bytes);
  }
  return result;
}

// Freeing a small block takes less time than reading the clock. Yet it can be the slowest call of all, when it lets
// glibc shrink its heap, and nothing outside glibc sees that happen. So a thread reads its clocks once in each tick,
// and of a small block's call asks only whether a tick fell inside it.

/// The tick in which this thread last read its clocks.
inline constinit thread_local std::uint32_t last_tick = 0;

/// Relaxed: only the count matters here, and whoever goes on to read a tick's time loads it again.
inline bool has_ticked() noexcept { return ticks->load(std::memory_order_relaxed) != last_tick; }

[[gnu::cold]] void read_clocks() noexcept;

/// Records the call that has just returned if it was slow. It is counted from its first tick, so up to 1 ms is missed.
[[gnu::cold]] void finish_ticked_call(const char* name, std::uint64_t bytes) noexcept;

/// As timed(), but at almost no cost for a small block. A size of 0 is one that the allocator does not tell.
template <class Call>
[[gnu::always_inline]] inline auto timed_by_size(const char* name, std::size_t bytes, Call call) noexcept {
  if (bytes >= large_block) [[unlikely]] {
    return timed(name, bytes, call);
  }
  if (has_ticked()) [[unlikely]] {
    read_clocks();
  }
  const auto result = call();
  if (has_ticked()) [[unlikely]] {
    finish_ticked_call(name, bytes);
  }
  return result;
}

}  // namespace vmcost::watch
