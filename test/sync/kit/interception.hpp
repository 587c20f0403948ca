// Lets a test act at the very moment the library fences, and see when one of its threads has gone to sleep. That is how
// the protocol tests force an interleaving, where a stress test could only hope for it.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>

namespace vmcost::test {

enum class FenceKind { instruction, membarrier };

/// While it lives, counts the calling thread's fences, and calls `before` ahead of each. `before` may throw for a
/// membarrier, which then fails.
class FenceWatch {
 public:
  explicit FenceWatch(std::function<void()> before = [] {});
  ~FenceWatch();
  FenceWatch(const FenceWatch&) = delete;
  FenceWatch& operator=(const FenceWatch&) = delete;

  int instructions() const { return instructions_; }
  int membarriers() const { return membarriers_; }
  int total() const { return instructions_ + membarriers_; }

  static void report(FenceKind kind);

 private:
  std::function<void()> before_;
  int instructions_ = 0;
  int membarriers_ = 0;
};

/// Follows one thread's futex waits in the library.
class SleepWatch {
 public:
  /// Call it on the thread to follow, which must end before this does.
  void follow_this_thread();
  /// Whether the thread is in a wait that nobody has ended yet.
  bool asleep() const;

  static void report(const std::atomic<std::uint32_t>* word, std::uint32_t expected);

 private:
  mutable std::mutex mutex_;
  const std::atomic<std::uint32_t>* word_ = nullptr;
  std::uint32_t expected_ = 0;
};

}  // namespace vmcost::test
