#include "vmcost/sync/attached_thread.hpp"

#include <cerrno>
#include <stdexcept>

#include "sync/thread_record.hpp"
#include "sync/thread_registry.hpp"

namespace vmcost {
namespace {

// A thread often leaves the native state between a system call and its look at errno.
void keeping_errno(detail::ThreadRecord& record, void (detail::ThreadRecord::*slow_path)()) {
  const int saved = errno;
  (record.*slow_path)();
  errno = saved;
}

}  // namespace

void* ThreadHandle::context() const noexcept { return record_ ? record_->context() : nullptr; }

AttachedThread::AttachedThread(ThreadGroup& group, ThreadState state, void* context) {
  detail::OperationScope::forbid("attach");
  if (group.registry_->caller()) {
    throw std::invalid_argument("this thread is already attached to the group");
  }
  handle_ = ThreadHandle(std::make_shared<detail::ThreadRecord>(group.registry_, words_, context));
  // It joins as native, so that a safepoint under way need not know of it.
  group.registry_->join(*this, handle_.record_);
  set_state(state);
}

AttachedThread::~AttachedThread() {
  handle_.record_->detach();
  handle_.record_->registry().leave();
}

// Without membarrier, this is where the light side fences.
bool AttachedThread::is_armed() const noexcept {
  if ((words_.attention.load(std::memory_order_relaxed) & Words::must_fence) != 0) {
    detail::full_fence();
  }
  // Acquire for the same reason as in wants_attention().
  return (words_.attention.load(std::memory_order_acquire) & Words::armed) != 0;
}

void AttachedThread::answer_poll() noexcept {
  if (state() == ThreadState::managed) {
    keeping_errno(*handle_.record_, &detail::ThreadRecord::answer);
  }
}

void AttachedThread::finish_becoming_managed() noexcept {
  if (is_armed()) {
    keeping_errno(*handle_.record_, &detail::ThreadRecord::answer);
  }
}

void AttachedThread::finish_entering_critical() noexcept {
  if (is_armed()) {
    keeping_errno(*handle_.record_, &detail::ThreadRecord::admit_to_critical);
  }
}

void AttachedThread::finish_stepping_aside() noexcept {
  if (is_armed()) {
    handle_.record_->registry().progress().notify();
  }
}

}  // namespace vmcost
