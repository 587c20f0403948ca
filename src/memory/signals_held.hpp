#pragma once

#include <pthread.h>

#include <csignal>
#include <initializer_list>
#include <utility>

namespace vmcost::detail {

/// While one exists, this thread's signals wait, as they do during a system call. A handler may jump away for good, or
/// park its thread for a collector, and must not take a lock or a piece of work with it. They can be nested.
class SignalsHeld {
 public:
  SignalsHeld() noexcept {
    if (programs_mask == nullptr) {
      hold(&before_);
      programs_mask = &before_;
    }
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() {
    if (programs_mask == &before_) {
      pthread_sigmask(SIG_SETMASK, std::exchange(programs_mask, nullptr), nullptr);
    }
  }

  /// For a call that may wait for another thread, as any call of the allocator may. A collector that has parked that
  /// thread lets it go on only once this one has taken its signal too.
  template <class Call>
  static void except_in(Call call) {
    sigset_t* const mask = std::exchange(programs_mask, nullptr);
    pthread_sigmask(SIG_SETMASK, mask, nullptr);
    call();
    hold(mask);
    programs_mask = mask;
  }

 private:
  static void hold(sigset_t* before) noexcept {
    sigset_t held;
    sigfillset(&held);
    // The kernel ends a process that causes one of these while it is blocked.
    for (const int fault : {SIGSEGV, SIGBUS, SIGSYS, SIGTRAP}) {
      sigdelset(&held, fault);
    }
    pthread_sigmask(SIG_BLOCK, &held, before);
  }

  static inline constinit thread_local sigset_t* programs_mask = nullptr;
  sigset_t before_{};
};

}  // namespace vmcost::detail
