// A thread's own side of handshakes: its state, its poll and its critical regions. thread_group.hpp has the other side.
#pragma once

#include <array>
#include <atomic>
#include <cassert>
#include <cstdint>
#include <memory>
#include <utility>

#include "vmcost/names.hpp"

namespace vmcost {

/// Requesters treat `native` and `blocked` alike. The difference is for whoever looks at the thread.
enum class ThreadState : std::uint32_t { managed, native, blocked };

constexpr auto names(ThreadState /*tag*/) {
  return std::to_array<Named<ThreadState>>({
      {ThreadState::managed, "managed", "uses the runtime's data and polls; requesters wait for its next poll"},
      {ThreadState::native, "native", "runs without touching the runtime's data; requesters do not wait for it"},
      {ThreadState::blocked, "blocked", "waits for something; requesters do not wait for it"},
  });
}

class ThreadGroup;

namespace detail {

class ThreadRecord;

/// The words that a thread and its requesters share without a lock. src/sync/thread_record.hpp argues the protocol.
struct ThreadWords {
  /// In `attention`: somebody wants something of this thread.
  static constexpr std::uint32_t armed = 1;
  /// In `attention`, for good: there is no membarrier. One test then finds both reasons to leave the fast path.
  static constexpr std::uint32_t must_fence = 2;

  std::atomic<std::uint32_t> attention{0};
  std::atomic<ThreadState> state{ThreadState::native};
  std::atomic<std::uint32_t> critical_depth{0};
};

}  // namespace detail

/// Names an attached thread to others. It stays valid after the thread has detached.
class ThreadHandle {
 public:
  /// Names no thread.
  ThreadHandle() = default;

  /// What the thread gave when it attached. The thread cannot detach during an operation on it, or while suspended.
  void* context() const noexcept;

  explicit operator bool() const noexcept { return record_ != nullptr; }
  bool operator==(const ThreadHandle&) const = default;

 private:
  friend class AttachedThread;
  friend ThreadGroup;
  explicit ThreadHandle(std::shared_ptr<detail::ThreadRecord> record) : record_(std::move(record)) {}

  std::shared_ptr<detail::ThreadRecord> record_;
};

/// Attaches the calling thread to a group for as long as it lives. Only that thread may use or destroy it, and not from
/// a signal handler. Polls, state changes and critical regions leave errno as it was.
class AttachedThread {
 public:
  /// Attaching as `managed` waits for a safepoint to end. Throws std::invalid_argument if the thread is in the group.
  explicit AttachedThread(ThreadGroup& group, ThreadState state = ThreadState::managed, void* context = nullptr);
  /// Runs the operations already requested, and waits out any safepoint or suspension. Later requests get `detached`.
  ~AttachedThread();
  AttachedThread(const AttachedThread&) = delete;
  AttachedThread& operator=(const AttachedThread&) = delete;

  const ThreadHandle& handle() const noexcept { return handle_; }
  ThreadState state() const noexcept { return words_.state.load(std::memory_order_relaxed); }

  /// Runs pending operations, and stops for a safepoint or a suspension. It does nothing unless the thread is managed.
  void poll() noexcept {
    // Relaxed: nobody acts for a managed thread, so there is nothing to acquire, and the slow path takes a lock.
    if ((words_.attention.load(std::memory_order_relaxed) & Words::armed) != 0) [[unlikely]] {
      answer_poll();
    }
  }

  /// Becoming `managed` is also a poll. Becoming anything else never waits.
  void set_state(ThreadState state) noexcept {
    if (state == ThreadState::managed) {
      words_.state.store(state, std::memory_order_relaxed);
      if (wants_attention<std::memory_order_acquire>()) [[unlikely]] {
        finish_becoming_managed();
      }
    } else {
      // Release pairs with the requester's load of the state, and hands it all that this thread did while managed.
      words_.state.store(state, std::memory_order_release);
      if (wants_attention<std::memory_order_relaxed>()) [[unlikely]] {
        finish_stepping_aside();
      }
    }
  }

  /// Defers suspension until the matching exit, in any state; operations and safepoints still pass. Regions nest. The
  /// outermost entry first honours a pending suspension, and for a managed thread it is a poll.
  void enter_critical() noexcept {
    const std::uint32_t depth = words_.critical_depth.load(std::memory_order_relaxed);
    words_.critical_depth.store(depth + 1, std::memory_order_relaxed);
    if (depth == 0 && wants_attention<std::memory_order_acquire>()) [[unlikely]] {
      finish_entering_critical();
    }
  }

  /// Never waits. After the outermost exit a native thread can be suspended at once, and a managed one at its next
  /// poll.
  void exit_critical() noexcept {
    const std::uint32_t depth = words_.critical_depth.load(std::memory_order_relaxed);
    assert(depth > 0);
    // Release pairs with the suspender's load of the depth, and hands it all that this thread did in the region.
    words_.critical_depth.store(depth - 1, std::memory_order_release);
    if (depth == 1 && wants_attention<std::memory_order_relaxed>()) [[unlikely]] {
      finish_stepping_aside();
    }
  }

 private:
  using Words = detail::ThreadWords;

  /// The light side of the fence pair, then the load that it orders. Acquire pairs with the store that disarmed the
  /// word, and takes over what a requester did while this thread stood aside.
  template <std::memory_order Order>
  bool wants_attention() const noexcept {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return words_.attention.load(Order) != 0;
  }

  bool is_armed() const noexcept;
  void answer_poll() noexcept;
  void finish_becoming_managed() noexcept;
  void finish_entering_critical() noexcept;
  void finish_stepping_aside() noexcept;

  Words words_;
  ThreadHandle handle_;
};

/// Puts a thread in a state for one scope, and then back in the state that it had.
class StateScope {
 public:
  StateScope(AttachedThread& thread, ThreadState state) noexcept : thread_(thread), previous_(thread.state()) {
    thread.set_state(state);
  }
  ~StateScope() { thread_.set_state(previous_); }
  StateScope(const StateScope&) = delete;
  StateScope& operator=(const StateScope&) = delete;

 private:
  AttachedThread& thread_;
  ThreadState previous_;
};

/// Defers the thread's suspension for one scope.
class CriticalRegion {
 public:
  explicit CriticalRegion(AttachedThread& thread) noexcept : thread_(thread) { thread.enter_critical(); }
  ~CriticalRegion() { thread_.exit_critical(); }
  CriticalRegion(const CriticalRegion&) = delete;
  CriticalRegion& operator=(const CriticalRegion&) = delete;

 private:
  AttachedThread& thread_;
};

}  // namespace vmcost
