// The ways in which one loop calls the allocator. Reading the clock costs more than a quick malloc does, so a question
// runs its loop once bare, for the time, and once more with each call clocked, for the slowest one.
#pragma once

#include <algorithm>
#include <cstddef>

#include "harness/api/sample.hpp"
#include "heap/table.hpp"

namespace vmcost::bench {

struct Bare {
  void operator()(auto call) const { call(); }
};

/// Writes the time of each call to the next place of a CallTimes.
struct Clocked {
  Nanoseconds* next;
  void operator()(auto call) { *next++ = time_of(call); }
};

/// The control. Blocks are checked and written as ever, but stay where they are.
struct NoAllocator {};

/// The times of the calls that some threads make in one pass. Each time includes one reading of the clock.
class CallTimes {
 public:
  CallTimes(std::size_t threads, std::size_t calls_each) : calls_each_(calls_each), times_(threads * calls_each) {}

  Clocked of_thread(std::size_t index) const { return {times_.part(index, calls_each_).data()}; }

  Nanoseconds longest() const { return std::ranges::max(times_.all()); }
  Nanoseconds p99() const { return quantile(times_.all(), 0.99); }

 private:
  std::size_t calls_each_;
  Table<Nanoseconds> times_;
};

/// The control of `max_ns`: the longest that nothing at all takes, when it is clocked again and again for `length`.
inline Nanoseconds longest_interruption(Nanoseconds length) {
  Nanoseconds longest{};
  for (const auto end = Clock::now() + length; Clock::now() < end;) {
    longest = std::max(longest, time_of([] {}));
  }
  return longest;
}

}  // namespace vmcost::bench
