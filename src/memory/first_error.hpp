#pragma once

#include <exception>
#include <mutex>
#include <utility>

#include "os/fork_guard.hpp"

namespace vmcost::detail {

/// Keeps a failure from a place that cannot throw, a destructor or a background thread, for one that can.
class FirstError {
 public:
  template <class Body>
  void catch_from(Body&& body) noexcept {
    try {
      std::forward<Body>(body)();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      error_ = error_ ? error_ : std::current_exception();
    }
  }

  /// Throws the kept failure, once.
  void rethrow() {
    const std::lock_guard lock(mutex_);
    if (error_) {
      std::rethrow_exception(std::exchange(error_, nullptr));
    }
  }

 private:
  std::mutex mutex_;
  std::exception_ptr error_;
  ForkGuard fork_guard_{mutex_};
};

}  // namespace vmcost::detail
