// A real-time signal, borrowed for interrupting the process's own threads.
#pragma once

#include <sys/types.h>

#include <csignal>

namespace vmcost::detail {

/// Handles a real-time signal that was neither handled, ignored nor blocked, and gives it back on destruction.
class PrivateSignal {
 public:
  /// Runs in a signal handler, on the interrupted thread. Only send() causes a call: kill(1) does not.
  using Callback = void (*)(void* context) noexcept;

  /// Throws Unavailable if no signal is free, or if threads may not be signalled.
  PrivateSignal(Callback callback, void* context);
  /// Every signal that was sent must have been delivered.
  ~PrivateSignal();
  PrivateSignal(const PrivateSignal&) = delete;
  PrivateSignal& operator=(const PrivateSignal&) = delete;

  int number() const { return number_; }
  /// Lets the calling thread receive the signal, whatever mask it inherited.
  void unblock() const;
  void send(pid_t thread) const;

 private:
  static void handle(int number, siginfo_t* info, void* machine_context);

  Callback callback_;
  void* context_;
  int number_ = 0;
};

/// The kernel's id of the calling thread.
pid_t current_thread_id();

}  // namespace vmcost::detail
