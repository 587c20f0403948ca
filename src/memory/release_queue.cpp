#include "memory/release_queue.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <memory>

#include "memory/signals_held.hpp"
#include "os/monotonic.hpp"
#include "os/slices.hpp"
#include "os/uncancellable.hpp"

namespace vmcost::detail {
namespace {

/// Long enough for a run of releases to share one thread, whose start costs some tens of microseconds.
constexpr std::chrono::milliseconds linger{10};

class QueueLock {
 public:
  explicit QueueLock(pthread_mutex_t& mutex) : mutex_(mutex) { pthread_mutex_lock(&mutex_); }
  QueueLock(const QueueLock&) = delete;
  QueueLock& operator=(const QueueLock&) = delete;
  ~QueueLock() { pthread_mutex_unlock(&mutex_); }

 private:
  SignalsHeld signals_held_;
  Uncancellable uncancellable_;
  pthread_mutex_t& mutex_;
};

template <class Call>
void unlocked(pthread_mutex_t& mutex, Call call) {
  pthread_mutex_unlock(&mutex);
  call();
  pthread_mutex_lock(&mutex);
}

template <class Call>
void unlocked_with_signals(pthread_mutex_t& mutex, Call call) {
  unlocked(mutex, [&] { SignalsHeld::except_in(call); });
}

}  // namespace

bool ReleaseQueue::push(const Job& job, std::size_t limit_bytes) noexcept {
  const QueueLock lock(mutex_);
  const bool fits = pending_bytes_ == 0 || pending_bytes_ + job.bytes.size() <= limit_bytes;
  if (pauses_ != 0 || !fits || pushed_ - oldest_ == ring_.size()) {
    return false;
  }
  ring_[pushed_++ % ring_.size()] = {job};
  pending_bytes_ += job.bytes.size();
  return true;
}

template <class Call>
void ReleaseQueue::change_thread(Call call) {
  state_ = Thread::changing;
  bool runs = false;
  unlocked_with_signals(mutex_, [&] {
    thread_.join();
    runs = call();
  });
  state_ = runs ? Thread::running : Thread::absent;
  announce_progress();
}

bool ReleaseQueue::wake() noexcept {
  const QueueLock lock(mutex_);
  // A pause finishes the work by itself, and so does a caller who is starting the thread and fails.
  if (state_ != Thread::absent || pauses_ != 0 || untaken_ == pushed_) {
    pthread_cond_signal(&work_);
    return true;
  }
  change_thread([this] {
    GuestThread::Plan plan = owner_.plan_thread();
    plan.body = run;
    plan.argument = this;
    return thread_.start(plan);
  });
  const bool started = state_ == Thread::running;
  while (!started && untaken_ != pushed_) {
    purge_one_piece();
  }
  return started;
}

void ReleaseQueue::work_off(std::size_t bytes) noexcept {
  const QueueLock lock(mutex_);
  for (std::size_t done = 0; done < bytes && untaken_ != pushed_;) {
    done += purge_one_piece();
  }
}

void ReleaseQueue::wait() noexcept {
  const QueueLock lock(mutex_);
  for (const std::uint64_t last = pushed_; oldest_ < last;) {
    await_progress();
  }
}

void ReleaseQueue::pause() noexcept {
  const QueueLock lock(mutex_);
  ++pauses_;
  pthread_cond_signal(&work_);
  while (untaken_ != pushed_) {
    purge_one_piece();
  }
  while (oldest_ != pushed_ || state_ != Thread::absent) {
    await_progress();
  }
  change_thread([] { return false; });
}

void ReleaseQueue::resume() noexcept {
  const QueueLock lock(mutex_);
  --pauses_;
}

// Other threads may have held the lock, waited or paused. They stayed in the parent.
void ReleaseQueue::resume_in_child() noexcept {
  std::construct_at(&mutex_, pthread_mutex_t PTHREAD_MUTEX_INITIALIZER);
  std::construct_at(&work_, pthread_cond_t PTHREAD_COND_INITIALIZER);
  pauses_ = 0;
  state_ = Thread::absent;
}

// A condition variable would take the lock again before signals could be held.
void ReleaseQueue::await_progress() {
  unlocked_with_signals(
      mutex_, [this, seen = progress_.load()] { syscall(SYS_futex, &progress_, FUTEX_WAIT_PRIVATE, seen, nullptr); });
}

void ReleaseQueue::announce_progress() {
  ++progress_;
  syscall(SYS_futex, &progress_, FUTEX_WAKE_PRIVATE, INT_MAX);
}

template <class Call>
void ReleaseQueue::call_owner(Call call) {
  if (owner_.uses_allocator()) {
    unlocked_with_signals(mutex_, call);
  } else {
    unlocked(mutex_, call);
  }
}

std::size_t ReleaseQueue::purge_one_piece() {
  Entry& entry = ring_[untaken_ % ring_.size()];
  const std::size_t size = entry.job.bytes.size();
  const std::span<std::byte> piece = Slices(entry.job.bytes.subspan(entry.taken), owner_.piece_bytes())[0];
  entry.taken += piece.size();
  untaken_ += entry.taken == size ? 1 : 0;
  call_owner([&] { owner_.purge(entry.job, piece); });
  entry.purged += piece.size();
  if (entry.purged == size) {
    call_owner([&] { owner_.finish(entry.job); });
    entry.is_gone = true;
    pending_bytes_ -= size;
    while (oldest_ != pushed_ && ring_[oldest_ % ring_.size()].is_gone) {
      ++oldest_;
    }
    announce_progress();
  }
  return piece.size();
}

bool ReleaseQueue::await_work() {
  const timespec until = to_timespec(monotonic_now() + linger);
  while (untaken_ == pushed_ && pauses_ == 0 && pthread_cond_clockwait(&work_, &mutex_, CLOCK_MONOTONIC, &until) == 0) {
  }
  return untaken_ != pushed_;
}

void* ReleaseQueue::run(void* self) {
  auto& queue = *static_cast<ReleaseQueue*>(self);
  queue.owner_.enter_thread();
  const QueueLock lock(queue.mutex_);
  while (queue.state_ == Thread::changing) {
    queue.await_progress();
  }
  while (queue.untaken_ != queue.pushed_ || queue.await_work()) {
    queue.purge_one_piece();
  }
  queue.state_ = Thread::absent;
  queue.announce_progress();
  return nullptr;
}

}  // namespace vmcost::detail
