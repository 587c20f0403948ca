// Does long work under the mmap lock in short turns, with a pause after each so that a waiting thread gets in.
//
// Short calls alone are not enough. The kernel lets a running thread take the lock again before the waiter that it has
// just woken can run, and puts a stop to that only after 4 ms or more. So the lock must be left alone for as long as a
// thread needs to wake up. A turn is as many calls as it takes to hold the lock for a set time, and its pause is a
// share of the time held. All threads of a process share the turn and the pause, or one would fill another's pauses.
//
// Nothing here throws, allocates or needs the C++ runtime, because the preload uses it too.
#pragma once

#include <chrono>
#include <cstddef>

#include "os/monotonic.hpp"

namespace vmcost::detail {

/// What one page table maps, which is also the size of a transparent huge page. It makes a good step for a purge: no
/// huge page is split, and a call's fixed cost, mostly interrupting other CPUs, is spread over some hundreds of pages.
std::size_t page_table_span() noexcept;

/// A call that is quicker is brief: one of twice its length would fit well into a turn.
inline constexpr std::chrono::microseconds brief_call{125};

/// Whether a call would have to wait now. Work that needs no lock may fill that time.
bool pausing() noexcept;

/// Sleeps through any pause.
void await_turn() noexcept;

/// Adds a call to the turn, and begins a pause if that was the turn's last. Returns whether the call was brief.
bool record_hold(std::chrono::nanoseconds begin, std::chrono::nanoseconds end) noexcept;

/// Makes one short call that takes the mmap lock. Returns whether it was brief.
template <class Call>
bool in_turn(Call&& call) {
  await_turn();
  const std::chrono::nanoseconds begin = monotonic_now();
  call();
  return record_hold(begin, monotonic_now());
}

}  // namespace vmcost::detail
