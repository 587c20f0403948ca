#include "sync/event.hpp"

#include "os/futex.hpp"
#include "sync/spin.hpp"

namespace vmcost::detail {
namespace {

// About what a sleep and a wake-up cost, so that no wait costs much more than twice the best choice.
constexpr std::chrono::microseconds spin_time{10};

}  // namespace

bool Event::spin(Count seen) const noexcept {
  const auto end = Clock::now() + spin_time;
  while (observe() == seen) {
    if (Clock::now() >= end) {
      return false;
    }
    relax_cpu();
  }
  return true;
}

bool Event::sleep(Count seen, Clock::time_point deadline) {
  const std::uint32_t asleep = static_cast<std::uint32_t>(seen) | has_sleepers;
  while ((word_.fetch_or(has_sleepers) | has_sleepers) == asleep) {
    if (Clock::now() >= deadline) {
      return false;
    }
    futex_wait(word_, asleep, deadline);
    if (observe() != seen) {
      break;  // Without setting the flag again, which would cost the next notifier a system call.
    }
  }
  return true;
}

void Event::notify() {
  if ((word_.fetch_add(step) & has_sleepers) != 0) {
    // This may clear the flag of a thread that arrived after the increment. That one is either woken below, or finds
    // the word changed and sets the flag again.
    word_.fetch_and(~has_sleepers);
    futex_wake_all(word_);
  }
}

}  // namespace vmcost::detail
