#include "sync/thread_record.hpp"

#include <stdexcept>
#include <string>
#include <utility>

#include "sync/thread_registry.hpp"

namespace vmcost::detail {
namespace {

thread_local bool in_operation = false;

}  // namespace

OperationScope::OperationScope() noexcept : outer_(std::exchange(in_operation, true)) {}

OperationScope::~OperationScope() { in_operation = outer_; }

void OperationScope::forbid(const char* action) {
  if (in_operation) {
    throw std::invalid_argument(std::string("cannot ") + action + " from inside a handshake or safepoint operation");
  }
}

ThreadRecord::ThreadRecord(std::shared_ptr<ThreadRegistry> registry, ThreadWords& words, void* context)
    : registry_(std::move(registry)), context_(context), words_(words) {
  update_attention();
}

void ThreadRecord::answer() {
  Lock lock(mutex_);
  if (runner_ != Runner::thread) {  // Or this is a poll inside the operation that the thread is running.
    serve(lock);
  }
}

void ThreadRecord::admit_to_critical() {
  Lock lock(mutex_);
  if (runner_ == Runner::thread) {
    return;
  }
  // The region has not begun yet. Letting it begin would starve a suspender of a thread that is always in one.
  words_.critical_depth = 0;
  if (words_.state == ThreadState::managed) {
    serve(lock);
  } else {
    park_while(lock, [this] { return suspension_applies(); });
  }
  words_.critical_depth = 1;
}

void ThreadRecord::detach() {
  Lock lock(mutex_);
  words_.critical_depth = 0;
  words_.state = ThreadState::managed;
  serve(lock);
  detached_ = true;
  for (Request* request : queue_) {
    request->status = Request::Status::dropped;
  }
  queue_.clear();
  publish(lock);
}

// Returns with the lock held, when the thread may do managed work.
void ThreadRecord::serve(Lock& lock) {
  const auto must_stop = [this] { return held_for_safepoint_ || suspension_applies(); };
  // Later requests wait for the next poll, or a stream of them could keep the thread here for ever.
  const std::uint64_t end = next_ticket_;
  for (;;) {
    park_while(lock, must_stop);
    if (runner_ == Runner::requester) {
      await_change(lock);  // As managed, so that no further requester takes a turn.
    } else if (!queue_.empty() && queue_.front()->ticket < end) {
      run(lock, *queue_.front(), Runner::thread);
      lock.lock();
    } else {
      return;
    }
  }
}

// Returns with the lock released.
void ThreadRecord::run(Lock& lock, Request& request, Runner runner) {
  std::erase(queue_, &request);
  request.status = Request::Status::running;
  runner_ = runner;
  lock.unlock();
  try {
    const OperationScope scope;
    (*request.operation)(*request.target);
  } catch (...) {
    request.error = std::current_exception();
  }
  lock.lock();
  runner_ = Runner::nobody;
  request.status = Request::Status::done;
  publish(lock);
}

template <class Condition>
void ThreadRecord::park_while(Lock& lock, Condition condition) {
  if (!condition()) {
    return;
  }
  const ThreadState previous = words_.state.exchange(ThreadState::blocked);
  parked_ = true;
  // Not under the lock, which the woken requester needs first.
  lock.unlock();
  registry_->progress().notify();
  lock.lock();
  while (condition()) {
    await_change(lock);
  }
  parked_ = false;
  words_.state = previous;
}

void ThreadRecord::await_change(Lock& lock) {
  const Event::Count seen = changed_.observe();
  lock.unlock();
  changed_.wait(seen);
  lock.lock();
}

bool ThreadRecord::suspension_applies() const {
  return suspensions_ > 0 || (suspensions_wanted_ > 0 && !in_critical_region());
}

// Whether the thread does no managed work, and will come for the lock before it does any.
Progress ThreadRecord::check_aside(bool fenced) const {
  if (parked_) {
    return Progress::finished;
  }
  // An operation is managed work, even if it changes the thread's state for a while.
  if (runner_ == Runner::thread || words_.state == ThreadState::managed) {
    return Progress::waiting;
  }
  return fenced ? Progress::finished : Progress::needs_fence;
}

void ThreadRecord::update_attention() {
  if (detached_) {
    return;
  }
  const bool wanted =
      !queue_.empty() || runner_ != Runner::nobody || held_for_safepoint_ || suspensions_wanted_ + suspensions_ > 0;
  const bool symmetric = registry_->fence().mode() == FenceMode::symmetric;
  // Release pairs with AttachedThread::wants_attention(), for a thread that returns without taking the lock.
  words_.attention.store((wanted ? ThreadWords::armed : 0) | (symmetric ? ThreadWords::must_fence : 0),
                         std::memory_order_release);
}

// Releases the lock after a change that may let the thread or another requester go on.
void ThreadRecord::publish(Lock& lock) {
  update_attention();
  lock.unlock();
  registry_->progress().notify();
  changed_.notify();
}

void ThreadRecord::submit(Request& request) {
  const Lock lock(mutex_);
  if (detached_) {
    request.status = Request::Status::dropped;
    return;
  }
  queue_.push_back(&request);
  request.ticket = next_ticket_++;
  request.status = Request::Status::queued;
  update_attention();
}

Progress ThreadRecord::advance(Request& request, bool fenced) {
  if (request.status >= Request::Status::done) {
    return Progress::finished;
  }
  Lock lock(mutex_);
  // Whoever ends any of these notifies, so the caller looks again.
  if (request.status != Request::Status::queued || runner_ != Runner::nobody || held_for_safepoint_) {
    return Progress::waiting;
  }
  const Progress aside = check_aside(fenced);
  if (aside == Progress::finished) {
    run(lock, request, Runner::requester);
  }
  return aside;
}

void ThreadRecord::withdraw(Request& request) {
  if (request.status >= Request::Status::done) {
    return;
  }
  const Lock lock(mutex_);
  if (request.status == Request::Status::queued) {
    std::erase(queue_, &request);
    request.status = Request::Status::unsent;
    update_attention();
  }
}

void ThreadRecord::await_end(Request& request) {
  if (request.status != Request::Status::running) {
    return;
  }
  Lock lock(mutex_);
  while (request.status == Request::Status::running) {
    await_change(lock);
  }
}

bool ThreadRecord::hold_for_safepoint() {
  const Lock lock(mutex_);
  held_for_safepoint_ = true;
  update_attention();
  return !detached_;
}

Progress ThreadRecord::check_stopped(bool fenced) {
  const Lock lock(mutex_);
  return runner_ == Runner::nobody ? check_aside(fenced) : Progress::waiting;
}

void ThreadRecord::release_from_safepoint() {
  const Lock lock(mutex_);
  held_for_safepoint_ = false;
  update_attention();
}

void ThreadRecord::want_suspension() {
  const Lock lock(mutex_);
  ++suspensions_wanted_;
  update_attention();
}

Progress ThreadRecord::try_suspend(ThreadRecord* requester, bool fenced, Grant& grant) {
  // With both locks, no suspended thread ever suspends another, so suspensions cannot form a cycle.
  Lock lock(mutex_, std::defer_lock);
  Lock requester_lock;
  if (requester) {
    requester_lock = Lock(requester->mutex_, std::defer_lock);
    std::lock(lock, requester_lock);
  } else {
    lock.lock();
  }
  if (detached_ || (requester && requester->suspensions_ > 0)) {
    grant = detached_ ? Grant::detached : Grant::requester_suspended;
    return Progress::finished;
  }
  // This load is seq_cst: it pairs with the release in AttachedThread::exit_critical().
  const Progress aside = words_.critical_depth > 0 ? Progress::waiting : check_aside(fenced);
  if (aside == Progress::finished) {
    ++suspensions_;
    grant = Grant::suspended;
  }
  return aside;
}

void ThreadRecord::stop_wanting_suspension() {
  Lock lock(mutex_);
  --suspensions_wanted_;
  if (suspensions_ == 0) {
    publish(lock);
    return;
  }
  // The thread stays suspended, but if it is itself waiting to suspend another, it must now stand back.
  lock.unlock();
  registry_->progress().notify();
}

void ThreadRecord::resume() {
  Lock lock(mutex_);
  --suspensions_;
  publish(lock);
}

bool ThreadRecord::is_suspended() {
  const Lock lock(mutex_);
  return suspensions_ > 0;
}

}  // namespace vmcost::detail
