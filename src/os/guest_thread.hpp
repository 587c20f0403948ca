// A thread of ours in somebody else's process. Nothing here throws or needs the C++ runtime, because the preloaded
// libraries use it too.
#pragma once

#include <pthread.h>
#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <span>

namespace vmcost::detail {

/// Whether a seccomp filter binds this thread, or may. A filter cannot be asked what it allows, and the usual hardening
/// of a systemd unit, `SystemCallFilter=~@resources`, kills the process for setting a policy or an affinity. Asking
/// opens a file, except on a GuestThread, which has its starter's answer.
bool has_system_call_filter() noexcept;

/// False if this thread is less favoured by the scheduler than the main one. A thread that it started would be so too,
/// could not be raised again without privileges, and would starve while it holds locks that others need. It is also
/// false once the main thread has ended.
bool is_fit_to_start_thread() noexcept;

/// The last thread to end runs the exit handlers, so it must be one of the program's. Once the main thread has ended,
/// no GuestThread starts, and that thread first calls `join_all`. Call this once, from a constructor of the program or
/// library. On another thread than the main one it does nothing.
void end_guests_with_main_thread(void (*join_all)()) noexcept;

/// It opens no file, since that would take a descriptor's number from under the program.
/// It takes none of the program's signals. It runs on the CPUs of the main thread and of its starter, so it neither
/// is confined to a pinned starter's nor intrudes on those that the program has set apart. Under a filter it keeps what
/// it inherits. One thread at a time may use the object.
class GuestThread {
 public:
  using Body = void* (*)(void*);

  struct Plan {
    const char* name = "";
    Body body = nullptr;
    void* argument = nullptr;
    /// Empty for one of the C library's.
    std::span<std::byte> stack = {};
    /// If there are any, the thread is moved to these, also under a filter.
    std::span<const int> cpus = {};
    /// SCHED_BATCH has a normal share of the CPU, but never preempts the thread that wakes it.
    bool is_batch = true;
    /// For a starter that knows it has no seccomp filter. Then start() opens no file either.
    bool is_known_unfiltered = false;
    int (*create)(pthread_t*, const pthread_attr_t*, Body, void*) noexcept = pthread_create;
  };

  /// It calls the allocator. The body may begin before the thread has its name and its place, and must not end before
  /// this has returned. An earlier thread must have been joined or forgotten.
  bool start(const Plan& plan) noexcept;

  /// Waits until the body has returned and the kernel no longer counts the thread, as `unshare` needs. It calls the
  /// allocator. Without a thread it does nothing.
  void join() noexcept;

  /// For the child of a fork, which does not have the thread.
  void forget() noexcept { handle_.reset(); }

 private:
  static void* run(void* self);

  std::optional<pthread_t> handle_;
  Plan plan_;
  bool is_filtered_ = false;
  /// Written by the thread, and read after it has been joined.
  pid_t id_ = 0;
};

}  // namespace vmcost::detail
