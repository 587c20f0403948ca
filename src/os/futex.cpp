#include "os/futex.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <ctime>

#include "os/check.hpp"

namespace vmcost::detail {

static_assert(sizeof(std::atomic<std::uint32_t>) == 4 && std::atomic<std::uint32_t>::is_always_lock_free);

void futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
                std::chrono::steady_clock::time_point deadline) {
  using std::chrono::nanoseconds;
  const auto now = std::chrono::steady_clock::now();
  if (deadline <= now) {
    return;
  }
  // The cap keeps a far deadline within a 32-bit time_t.
  const nanoseconds left = std::min<nanoseconds>(deadline - now, std::chrono::hours(24));
  const timespec timeout{static_cast<std::time_t>(left.count() / std::nano::den),
                         static_cast<long>(left.count() % std::nano::den)};
  if (syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, &timeout) < 0 && errno != EAGAIN && errno != EINTR &&
      errno != ETIMEDOUT) {
    throw_errno("futex", &word, "FUTEX_WAIT_PRIVATE", expected);
  }
}

void futex_wake_all(const std::atomic<std::uint32_t>& word) {
  if (syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX) < 0) {
    throw_errno("futex", &word, "FUTEX_WAKE_PRIVATE");
  }
}

}  // namespace vmcost::detail
