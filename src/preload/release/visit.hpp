// When the library may act. It may not from inside itself, in a process with nobody to spare, or after the program has
// made a Change that leaves it unsure. Deciding that takes no system call.
#pragma once

#include <cerrno>
#include <optional>

#include "memory/signals_held.hpp"
#include "preload/release/control.hpp"

namespace vmcost::preload {

/// Marks this thread as inside the library, and keeps errno. A call that comes back in, from the allocator or from a
/// signal handler, then passes untouched, and so takes no lock and waits for nothing.
class Inside {
 public:
  Inside() noexcept { ++depth; }
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;
  ~Inside() {
    --depth;
    errno = error_;
  }

  static inline constinit thread_local int depth = 0;

 private:
  int error_ = errno;
};

/// Every system call of the library's own is made during a Visit that is welcome. A Change waits for those under way.
/// Signals are held for as long as it lasts.
class Visit {
 public:
  Visit() noexcept;
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit();

  bool is_welcome() const noexcept { return hindrance_ == Hindrance::none; }
  Hindrance hindrance() const noexcept { return hindrance_; }

 private:
  /// The first member, so that a handler runs only when all else has been undone.
  std::optional<detail::SignalsHeld> signals_held_;
  Inside inside_;
  Hindrance hindrance_;
};

/// Call it once, from the library's constructor.
void follow_process() noexcept;

/// The C library's mark of a process that has had threads is inherited by the child of a fork, which has had none.
bool is_lone_child() noexcept;

}  // namespace vmcost::preload
