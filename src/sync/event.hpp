// The one way in which this folder waits: spin briefly, then sleep.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace vmcost::detail {

/// Says that something changed. A waiter calls observe(), tests its condition, and waits with what it observed; a
/// notifier changes the condition, then calls notify(). No wake-up is lost: either observe() reads notify()'s
/// increment, and so sees the change, or the count differs from the observed one and the wait ends.
class Event {
 public:
  using Clock = std::chrono::steady_clock;
  enum class Count : std::uint32_t {};

  Count observe() const noexcept {
    // Acquire pairs with the increment in notify(). Every write to the word is a read-modify-write, so it also pairs
    // with all earlier increments.
    return Count{word_.load(std::memory_order_acquire) & ~has_sleepers};
  }

  /// Each returns whether there was a notification since `seen`.
  bool spin(Count seen) const noexcept;
  bool sleep(Count seen, Clock::time_point deadline);
  bool wait(Count seen, Clock::time_point deadline = Clock::time_point::max()) {
    return spin(seen) || sleep(seen, deadline);
  }

  /// Makes a system call only if somebody sleeps. Safe in a signal handler.
  void notify();

 private:
  static constexpr std::uint32_t has_sleepers = 1;
  static constexpr std::uint32_t step = 2;

  std::atomic<std::uint32_t> word_{0};
};

}  // namespace vmcost::detail
