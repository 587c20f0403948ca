#include "os/pacing.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace vmcost::detail {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

/// A pause costs a wake-up or two of some tens of microseconds each, so much shorter turns would mostly pay for those.
constexpr nanoseconds turn = 500us;
/// The least pause is then 100 us, in which an idle CPU wakes. A slower machine holds the lock for longer in one call,
/// and so also gets longer to wake.
constexpr int hold_per_pause = 5;
/// A call that took ten milliseconds was preempted or had to wait, which a long pause would only add to.
constexpr nanoseconds longest_pause = 2ms;

// A lost update here only moves a pause, and a fork at any moment leaves both usable.
std::atomic<nanoseconds::rep> held_in_turn = 0;
std::atomic<nanoseconds> pause_end{};

}  // namespace

std::size_t page_table_span() noexcept {
  const auto page = static_cast<std::size_t>(getpagesize());
  return page / sizeof(std::uint64_t) * page;
}

bool pausing() noexcept { return monotonic_now() < pause_end.load(); }

void await_turn() noexcept {
  // Another thread that was still in its call may have put the end off meanwhile.
  while (pausing()) {
    sleep_until(pause_end);
  }
}

bool record_hold(nanoseconds begin, nanoseconds end) noexcept {
  const nanoseconds held = nanoseconds(held_in_turn.fetch_add((end - begin).count())) + (end - begin);
  if (held >= turn) {
    held_in_turn = 0;
    pause_end = std::max(pause_end.load(), end + std::min(held / hold_per_pause, longest_pause));
  }
  return end - begin < brief_call;
}

}  // namespace vmcost::detail
