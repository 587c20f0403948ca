// The requester's side of handshakes: operations on one thread or all, safepoints, and suspension.
//
// It is cooperative: a managed thread that does not poll delays its requesters, and during a safepoint everybody. Do
// whatever may take long, such as freeing a large block, in the native state. A forked child must not use the group.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "vmcost/sync/asymmetric_fence.hpp"
#include "vmcost/sync/attached_thread.hpp"

namespace vmcost {

namespace detail {
class ThreadRegistry;
}

enum class Outcome {
  done,
  /// The target left the group first.
  detached,
  /// The deadline passed first. The request is withdrawn, and will have no effect later.
  timed_out,
};

/// Keeps a thread suspended until resume() or destruction, on any thread. Each of several suspensions must end.
class [[nodiscard]] Suspension {
 public:
  Suspension(Suspension&& other) noexcept = default;
  Suspension& operator=(Suspension&& other) noexcept;
  ~Suspension() { resume(); }

  Outcome outcome() const noexcept { return outcome_; }
  /// Whether this holds a thread now.
  explicit operator bool() const noexcept { return record_ != nullptr; }
  void resume() noexcept;

 private:
  friend ThreadGroup;
  explicit Suspension(Outcome outcome, std::shared_ptr<detail::ThreadRecord> record = nullptr)
      : outcome_(outcome), record_(std::move(record)) {}

  Outcome outcome_;
  std::shared_ptr<detail::ThreadRecord> record_;
};

/// Any thread may make requests, attached or not, and many at once. An attached one is `blocked` during its request, so
/// requesters never wait for each other to poll; its return to `managed` is a poll, which no deadline bounds.
///
/// An operation must not wait for an attached thread, nor make the requester managed or enter a critical region for it.
/// If it makes a request or attaches, that throws std::invalid_argument. What an operation throws is rethrown to the
/// requester, and the target goes on. If the global fence fails, the request throws and is withdrawn.
///
/// A thread that detaches first runs the operations requested so far, and waits for the end of any safepoint or
/// suspension. One that attaches during a safepoint becomes managed only after it.
class ThreadGroup {
 public:
  using Deadline = std::chrono::steady_clock::time_point;
  using Operation = std::function<void(const ThreadHandle& target)>;
  using SafepointOperation = std::function<void(std::span<const ThreadHandle> stopped)>;
  static constexpr Deadline no_deadline = Deadline::max();

  explicit ThreadGroup(AsymmetricFence fence = {});
  /// No request may be under way. Attached threads, handles and suspensions may outlive the group.
  ~ThreadGroup();
  ThreadGroup(const ThreadGroup&) = delete;
  ThreadGroup& operator=(const ThreadGroup&) = delete;

  FenceMode fence_mode() const noexcept;
  std::vector<ThreadHandle> threads() const;

  /// Runs `operation` while the target does no managed work: on the target at its next poll, or on the caller if the
  /// target is native, blocked or suspended. Operations on one thread never overlap each other or a safepoint. One that
  /// has begun is waited for even past the deadline.
  Outcome handshake(const ThreadHandle& target, const Operation& operation, Deadline deadline = no_deadline);

  /// The same for each thread attached now, the caller included, with at most one global fence. Managed threads run
  /// theirs concurrently, and the caller runs the others' in turn: the deadline bounds waiting, and not those. After
  /// `timed_out` some may have run; if one throws, the others still run.
  Outcome handshake_all(const Operation& operation, Deadline deadline = no_deadline);

  /// Runs `operation` on the caller while no thread is managed. Native threads run on until they try to return.
  Outcome safepoint(const SafepointOperation& operation, Deadline deadline = no_deadline);

  /// Returns once the target is neither managed nor in a critical region, and keeps it out of both. A native thread
  /// runs on. A caller that is itself suspended gets its turn when it is resumed, so of two threads that suspend each
  /// other exactly one goes first. Throws std::invalid_argument for the caller itself, or from inside a critical
  /// region.
  Suspension suspend(const ThreadHandle& target, Deadline deadline = no_deadline);

 private:
  friend AttachedThread;
  detail::ThreadRecord& record_of(const ThreadHandle& target) const;
  Outcome run_on(std::span<const ThreadHandle> targets, const Operation& operation, Deadline deadline);

  std::shared_ptr<detail::ThreadRegistry> registry_;
};

}  // namespace vmcost
