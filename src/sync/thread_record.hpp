// All that is asked of one attached thread, and the rules by which it and its requesters take turns.
//
// Everything happens under the record's lock, but for the thread's fast paths. Those follow one pattern:
//
//     thread                               requester
//     store state or critical depth        arm the attention word, under the lock
//     light fence                          heavy fence
//     load the attention word              load state and depth, under the lock
//
// At least one side sees the other's store, on any CPU, and the word stays armed while the request stands. So:
//
//  - If a requester that has fenced finds the thread aside (not managed), or outside a region, then the thread's next
//    step back in finds the word armed and comes for the lock. The requester may act for it.
//  - If it finds the thread managed, or inside a region, then the thread's next step out finds the word armed and
//    notifies. The requester may sleep.
//
// It needs no fence when the thread answers by itself, or is parked under the lock. The fences only exclude outcomes:
// data passes by the lock or by release and acquire, which is why ThreadSanitizer can follow it.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "sync/event.hpp"
#include "sync/spin.hpp"
#include "vmcost/sync/thread_group.hpp"

namespace vmcost::detail {

/// One operation for one thread. It belongs to the requester, who may destroy it once it is finished.
struct Request {
  enum class Status { unsent, queued, running, done, dropped };

  const ThreadGroup::Operation* operation = nullptr;
  const ThreadHandle* target = nullptr;
  std::uint64_t ticket = 0;
  std::exception_ptr error;
  /// Changed under the record's lock, and read without it.
  std::atomic<Status> status{Status::unsent};
};

/// Where a request stands, from most to least content.
enum class Progress { finished, waiting, needs_fence };

/// Marks the calling thread as running an operation, for one scope.
class OperationScope {
 public:
  OperationScope() noexcept;
  ~OperationScope();
  OperationScope(const OperationScope&) = delete;
  OperationScope& operator=(const OperationScope&) = delete;

  /// Throws std::invalid_argument inside such a scope, where `action` could wait for the operation itself.
  static void forbid(const char* action);

 private:
  bool outer_;
};

class ThreadRecord {
 public:
  ThreadRecord(std::shared_ptr<ThreadRegistry> registry, ThreadWords& words, void* context);

  ThreadRegistry& registry() const { return *registry_; }
  void* context() const { return context_; }

  // For the thread itself.
  void answer();
  void admit_to_critical();
  void detach();
  bool in_critical_region() const { return words_.critical_depth.load(std::memory_order_relaxed) > 0; }

  // For requesters. `fenced` says that the caller has issued a heavy fence since it made the request.
  void submit(Request& request);
  /// Runs the request on the caller if the rules allow.
  Progress advance(Request& request, bool fenced);
  /// Takes the request back, unless it has begun.
  void withdraw(Request& request);
  /// Waits for the request if it is running.
  void await_end(Request& request);

  /// False if the thread has detached.
  bool hold_for_safepoint();
  Progress check_stopped(bool fenced);
  /// The thread goes on after wake().
  void release_from_safepoint();
  void wake() { changed_.notify(); }

  enum class Grant { suspended, detached, requester_suspended };
  void want_suspension();
  /// Sets `grant` when finished. `requester` is the caller's own record, if it has one.
  Progress try_suspend(ThreadRecord* requester, bool fenced, Grant& grant);
  void stop_wanting_suspension();
  void resume();
  bool is_suspended();

 private:
  using Lock = std::unique_lock<BriefMutex>;
  enum class Runner { nobody, thread, requester };

  void serve(Lock& lock);
  void run(Lock& lock, Request& request, Runner runner);
  template <class Condition>
  void park_while(Lock& lock, Condition condition);
  void await_change(Lock& lock);
  bool suspension_applies() const;
  Progress check_aside(bool fenced) const;
  void update_attention();
  void publish(Lock& lock);

  const std::shared_ptr<ThreadRegistry> registry_;
  void* const context_;
  /// They live in the AttachedThread, so others may touch them only under the lock and before `detached_`.
  ThreadWords& words_;
  /// What the thread waits on. Requesters wait on the registry's event.
  Event changed_;

  BriefMutex mutex_;
  std::vector<Request*> queue_;
  std::uint64_t next_ticket_ = 0;
  Runner runner_ = Runner::nobody;
  unsigned suspensions_wanted_ = 0;
  unsigned suspensions_ = 0;
  bool held_for_safepoint_ = false;
  bool parked_ = false;
  bool detached_ = false;
};

}  // namespace vmcost::detail
