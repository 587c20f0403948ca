// The threads of one group, and what they share. Its lock is taken before any record's.
#pragma once

#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "sync/event.hpp"
#include "sync/thread_record.hpp"

namespace vmcost::detail {

class ThreadRegistry {
 public:
  using Records = std::vector<std::shared_ptr<ThreadRecord>>;

  explicit ThreadRegistry(AsymmetricFence fence) : fence_(fence) {}

  const AsymmetricFence& fence() const { return fence_; }
  /// Notified of all that a requester may be waiting for.
  Event& progress() { return progress_; }

  /// Both are about the calling thread. One that joins during a safepoint is held like the rest.
  void join(AttachedThread& thread, std::shared_ptr<ThreadRecord> record);
  void leave();
  /// The calling thread's attachment, or null.
  AttachedThread* caller() const;
  Records records() const;

  /// Holds every thread and adds it to `held`. Does nothing while another safepoint is under way.
  bool try_begin_safepoint(Records& held);
  void end_safepoint();

 private:
  struct Member {
    std::thread::id id;
    AttachedThread* thread;
    std::shared_ptr<ThreadRecord> record;
  };

  const AsymmetricFence fence_;
  Event progress_;
  mutable std::mutex mutex_;
  std::vector<Member> members_;
  bool in_safepoint_ = false;
};

}  // namespace vmcost::detail
