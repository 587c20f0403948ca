#include "sync/thread_registry.hpp"

#include <algorithm>
#include <utility>

namespace vmcost::detail {

void ThreadRegistry::join(AttachedThread& thread, std::shared_ptr<ThreadRecord> record) {
  const std::lock_guard lock(mutex_);
  members_.push_back({std::this_thread::get_id(), &thread, std::move(record)});
  if (in_safepoint_) {
    members_.back().record->hold_for_safepoint();
  }
}

void ThreadRegistry::leave() {
  const std::lock_guard lock(mutex_);
  std::erase_if(members_, [id = std::this_thread::get_id()](const Member& member) { return member.id == id; });
}

AttachedThread* ThreadRegistry::caller() const {
  const std::lock_guard lock(mutex_);
  const auto member = std::ranges::find(members_, std::this_thread::get_id(), &Member::id);
  return member == members_.end() ? nullptr : member->thread;
}

ThreadRegistry::Records ThreadRegistry::records() const {
  const std::lock_guard lock(mutex_);
  Records records(members_.size());
  std::ranges::transform(members_, records.begin(), &Member::record);
  return records;
}

bool ThreadRegistry::try_begin_safepoint(Records& held) {
  const std::lock_guard lock(mutex_);
  if (in_safepoint_) {
    return false;
  }
  held.reserve(members_.size());
  in_safepoint_ = true;
  for (const Member& member : members_) {
    if (member.record->hold_for_safepoint()) {
      held.push_back(member.record);
    }
  }
  return true;
}

void ThreadRegistry::end_safepoint() {
  {
    const std::lock_guard lock(mutex_);
    in_safepoint_ = false;
    // All are released before any is woken, since a woken thread may take this CPU.
    for (const Member& member : members_) {
      member.record->release_from_safepoint();
    }
    for (const Member& member : members_) {
      member.record->wake();
    }
  }
  progress_.notify();
}

}  // namespace vmcost::detail
