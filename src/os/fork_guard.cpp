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
      guard->before_();
    }
  }

  static void unlock_all() {
    for (ForkGuard* guard : instance().guards) {
      guard->in_parent_();
    }
    instance().mutex.unlock();
  }

  static void reset_all() {
    for (ForkGuard* guard : instance().guards) {
      guard->in_child_();
    }
    instance().mutex.unlock();
  }
};

ForkGuard::ForkGuard(std::mutex& mutex, const std::function<void()>& in_child)
    : ForkGuard([&mutex] { mutex.lock(); }, [&mutex] { mutex.unlock(); },
                [&mutex, in_child] {
                  in_child();
                  mutex.unlock();
                }) {}

ForkGuard::ForkGuard(std::function<void()> before, std::function<void()> in_parent, std::function<void()> in_child)
    : before_(std::move(before)), in_parent_(std::move(in_parent)), in_child_(std::move(in_child)) {
  Registry& registry = Registry::instance();
  const std::lock_guard lock(registry.mutex);
  entry_ = registry.guards.insert(registry.guards.end(), this);
}

void ForkGuard::pass_all() {
  Registry::lock_all();
  Registry::unlock_all();
}

ForkGuard::~ForkGuard() {
  Registry& registry = Registry::instance();
  const std::lock_guard lock(registry.mutex);
  registry.guards.erase(entry_);
}

}  // namespace vmcost::detail
