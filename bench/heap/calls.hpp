// The ways in which one loop calls the allocator. Reading the clock costs more than a quick malloc does, so a question
// runs its loop once bare, for the time, and once more with each call clocked, for the slowest one.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>

#include "harness/api/sample.hpp"
#include "harness/instruments/crew.hpp"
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

template <class Way>
concept Calling = std::invocable<Way&, void (*)()>;

/// The control. Blocks are checked and written as ever, but stay where they are.
struct NoAllocator {};

/// The times of the calls that a crew makes in one pass. Each time includes one reading of the clock.
class CallTimes {
 public:
  CallTimes(std::size_t threads, std::size_t calls_each) : calls_each_(calls_each), times_(threads * calls_each) {}

  Clocked of_thread(std::size_t index) const { return {times_.part(index, calls_each_).data()}; }
  Nanoseconds longest() const { return std::ranges::max(times_.all()); }

  /// Sets counters(). An interrupt lengthens a call too, so for the control each thread only reads the clock, for as
  /// long as its calls took.
  void record(Sample& sample, Crew& crew) const;
  static Counters counters() { return {"max_ns", "p99_ns", "idle_max_ns"}; }

 private:
  std::size_t calls_each_;
  Table<Nanoseconds> times_;
};

}  // namespace vmcost::bench
