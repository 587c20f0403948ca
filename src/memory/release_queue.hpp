// The queue of `deferred`, for the library and for the preload. It neither throws nor needs the C++ runtime.
//
// A job is purged in pieces, which any thread may take, and whoever finishes its last piece releases it. So nobody
// depends on the queue's own thread for more than the piece in its hands. That thread exists only while there is work.
//
// Nothing calls the allocator or the owner while it holds the queue's lock, and only wake() and pause() start or join
// the thread. All else may therefore be called from inside an allocator. A caller's signals are held, except while it
// waits for another thread or calls the allocator.
#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "os/guest_thread.hpp"
#include "vmcost/memory/options.hpp"

namespace vmcost::detail {

class ReleaseQueue {
 public:
  struct Job {
    std::span<std::byte> bytes;
    Source source{};
    /// As Block::adopted().
    bool adopted = false;
  };

  /// Any thread may call these, and several at once.
  class Owner {
   public:
    /// Pieces are cut at the addresses that are multiples of this.
    virtual std::size_t piece_bytes() const noexcept = 0;
    virtual void purge(const Job& job, std::span<std::byte> piece) noexcept = 0;
    /// One `free` or `munmap`.
    virtual void finish(const Job& job) noexcept = 0;
    /// Whether those two may take the allocator's locks.
    virtual bool uses_allocator() const noexcept { return true; }
    /// All but the body and its argument. One thread at a time asks, and only while the queue's own does not exist.
    virtual GuestThread::Plan plan_thread() noexcept = 0;
    /// The first thing that the queue's own thread does.
    virtual void enter_thread() noexcept {}

   protected:
    ~Owner() = default;
  };

  constexpr explicit ReleaseQueue(Owner& owner) noexcept : owner_(owner) {}
  ReleaseQueue(const ReleaseQueue&) = delete;
  ReleaseQueue& operator=(const ReleaseQueue&) = delete;

  /// False if the queue is paused or full, or would pass the limit. A larger job may wait alone. wake() must follow.
  bool push(const Job& job, std::size_t limit_bytes) noexcept;

  /// Sees to it that the thread runs. If it cannot start, the caller does the work, and this returns false.
  bool wake() noexcept;

  /// Purges this much on the calling thread, or all that nobody has taken yet. It waits for no other thread.
  void work_off(std::size_t bytes = SIZE_MAX) noexcept;

  /// Waits until every job that was pushed before this call is gone.
  void wait() noexcept;

  /// Finishes all jobs and ends the thread. Until resume(), the process is as it would be without the queue.
  void pause() noexcept;
  void resume() noexcept;
  /// Takes the place of resume() in the child of a fork.
  void resume_in_child() noexcept;

  std::size_t pending_bytes() const noexcept { return pending_bytes_; }

 private:
  struct Entry {
    Job job;
    /// The bytes from the job's start that threads have taken, and how many of them are purged.
    std::size_t taken = 0;
    std::size_t purged = 0;
    bool is_gone = false;
  };

  /// While it is `changing`, one caller is starting or joining it. Once it is `absent`, it may still need joining.
  enum class Thread { absent, changing, running };

  // These are called with the lock held, and let go of it while they work or wait.
  std::size_t purge_one_piece();
  bool await_work();
  void await_progress();
  void announce_progress();
  template <class Call>
  void call_owner(Call call);
  template <class Call>
  void change_thread(Call call);

  static void* run(void* self);

  Owner& owner_;
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  /// Only the queue's thread waits for `work_`.
  pthread_cond_t work_ = PTHREAD_COND_INITIALIZER;
  /// A futex, which changes whenever a job is gone or the thread has a new state.
  std::atomic<std::uint32_t> progress_ = 0;
  /// Jobs are numbered as they come. Those before `oldest_` are gone, and those before `untaken_` are wholly taken.
  std::array<Entry, 1024> ring_{};
  std::uint64_t oldest_ = 0;
  std::uint64_t untaken_ = 0;
  std::uint64_t pushed_ = 0;
  std::atomic<std::size_t> pending_bytes_ = 0;
  std::size_t pauses_ = 0;
  Thread state_ = Thread::absent;
  GuestThread thread_;
};

}  // namespace vmcost::detail
