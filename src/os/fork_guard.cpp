#include "os/fork_guard.hpp"

#include <pthread.h>

#include <memory>

#include "os/check.hpp"

namespace vmcost::detail {

// Handlers that prepare run in the reverse order of their registration. The allocator registered before we could, so
// it takes its locks after ours, which is also the order in which a thread that frees under our mutex takes them.
struct ForkGuard::Registry {
  std::mutex mutex;
  std::list<ForkGuard*> guards;

  /// Never destroyed: handlers cannot be removed, and guards may have static storage.
  static Registry& instance() {
    static Registry* const registry = [] {
      auto made = std::make_unique<Registry>();
      if (const int error = pthread_atfork(lock_all, unlock_all, reset_all); error != 0) {
        throw_system_error(error, "pthread_atfork()");
      }
      return made.release();
    }();
    return *registry;
  }

  static void lock_all() {
    instance().mutex.lock();
    for (ForkGuard* guard : instance().guards) {
      guard->mutex_.lock();
    }
  }

  static void unlock_all() {
    for (ForkGuard* guard : instance().guards) {
      guard->mutex_.unlock();
    }
    instance().mutex.unlock();
  }

  static void reset_all() {
    for (ForkGuard* guard : instance().guards) {
      if (guard->in_child_) {
        guard->in_child_();
      }
    }
    unlock_all();
  }
};

ForkGuard::ForkGuard(std::mutex& mutex, std::function<void()> in_child)
    : mutex_(mutex), in_child_(std::move(in_child)) {
  Registry& registry = Registry::instance();
  const std::lock_guard lock(registry.mutex);
  entry_ = registry.guards.insert(registry.guards.end(), this);
}

ForkGuard::~ForkGuard() {
  Registry& registry = Registry::instance();
  const std::lock_guard lock(registry.mutex);
  registry.guards.erase(entry_);
}

}  // namespace vmcost::detail
