#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "harness/api/clock.hpp"
#include "harness/instruments/gaps.hpp"
#include "harness/instruments/worker.hpp"

namespace vmcost::bench {

/// What a bystander saw while one window was open.
struct Watch {
  Gaps gaps;
  /// Its CPU time since it woke, and the part of its slow operations in which it had no CPU.
  CpuUse use;
  /// What the longest operation would have been, had it always had its CPU.
  Nanoseconds longest_with_cpu{};
};

/// A pinned thread that repeats one short operation, and records how long each took while a window is open.
/// One watch is wake(), open(), close(), finish(). It sleeps between watches.
class Bystander {
 public:
  Bystander(int cpu, std::function<void()> operation) : operation_(std::move(operation)), worker_(cpu) {}
  ~Bystander() { abandon(); }

  /// Returns once the operation is being repeated.
  void wake();

  /// These two may be called from any thread. An operation that is under way at the close is recorded whole.
  void open(TimePoint time) noexcept { opened_ = time; }
  void close(TimePoint time) noexcept { closed_ = time; }

  /// Waits for the watch to end, and rethrows what the operation threw.
  void finish() { worker_.wait(); }
  /// Ends a watch that is given up, and waits until the thread sleeps.
  void abandon() noexcept;

  /// Has the thread do something else, between two watches.
  void run(std::function<void()> task) { worker_.run(std::move(task)); }

  /// The last watch. It holds from finish() until the next wake().
  const Watch& seen() const { return watch_; }
  std::optional<std::uint64_t> runqueue_wait() { return worker_.meter().runqueue_wait(); }

 private:
  void repeat();

  std::function<void()> operation_;
  /// A cache line of their own, which the bystander only reads.
  alignas(128) std::atomic<TimePoint> opened_;
  std::atomic<TimePoint> closed_;
  alignas(128) Watch watch_;
  Worker worker_;
};

}  // namespace vmcost::bench
