#pragma once

#include <functional>
#include <list>
#include <mutex>

namespace vmcost::detail {

/// Holds a mutex across every fork, so that the child finds it unlocked and what it guards whole. Declare it after
/// the mutex and that state. Never make or destroy a guard while holding a guarded mutex.
class ForkGuard {
 public:
  /// `in_child` runs in the child, with the mutex held. It may do only what is safe in a signal handler.
  explicit ForkGuard(std::mutex& mutex, const std::function<void()>& in_child = [] {});
  /// For what is held in another way than by a mutex.
  ForkGuard(std::function<void()> before, std::function<void()> in_parent, std::function<void()> in_child);
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
  ~ForkGuard();

  /// Takes every guard and lets it go again, as a fork does in the parent.
  static void pass_all();

 private:
  struct Registry;

  std::function<void()> before_;
  std::function<void()> in_parent_;
  std::function<void()> in_child_;
  std::list<ForkGuard*>::iterator entry_;
};

}  // namespace vmcost::detail
