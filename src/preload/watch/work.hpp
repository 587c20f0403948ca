// Tells a call that was slow because it worked from one that was held up itself, by a lock or for want of a CPU.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace vmcost::watch {

/// A heap block from this size is timed exactly. The clock would cost a smaller one more than its `free` does.
inline constexpr std::size_t large_block = std::size_t{1} << 20;

/// How long a call can have worked, given the time that it spent on a CPU.
constexpr std::chrono::nanoseconds work_of(std::string_view call, std::optional<std::uint64_t> bytes,
                                           std::chrono::nanoseconds cpu_time) noexcept {
  if (!bytes || call == "fork" || call == "malloc_trim" || call.ends_with("lockall")) {
    return cpu_time;
  }
  // Freeing a small block may shrink the whole heap, so its size says nothing. A large call beside it is likelier.
  if (*bytes < large_block && (call == "free" || call == "realloc")) {
    return cpu_time / 2;
  }
  // A thread that spins for the lock uses a CPU too. But no call works for longer than a nanosecond a byte.
  return std::chrono::nanoseconds(std::min(static_cast<std::uint64_t>(cpu_time.count()), *bytes));
}

/// Whether so little work cannot account for a call of this duration.
constexpr bool only_waited(std::chrono::nanoseconds work, std::chrono::nanoseconds duration) noexcept {
  using namespace std::chrono_literals;
  // On a busy machine the holder of a lock may have a CPU for only a twentieth of the time that it holds it. And a
  // call that queued behind many like it waited for most of its time, and still held the lock for long.
  return work < std::min<std::chrono::nanoseconds>(duration / 20, 5ms) ||
         work < std::min<std::chrono::nanoseconds>(duration / 2, 250us);
}

}  // namespace vmcost::watch
