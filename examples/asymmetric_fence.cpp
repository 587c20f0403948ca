// A lock that is nearly free for the thread that owns it, and dear for a visitor.
#include "vmcost/sync/asymmetric_fence.hpp"

#include <atomic>
#include <iostream>
#include <thread>

namespace {

class BiasedLock {
 public:
  bool try_lock_as_owner() {
    owner_inside_.store(true, std::memory_order_relaxed);
    fence_.light();
    if (visitor_inside_.load(std::memory_order_acquire)) {
      unlock_as_owner();
      return false;
    }
    return true;
  }

  void lock_as_visitor() {
    visitor_inside_.store(true, std::memory_order_relaxed);
    fence_.heavy();
    while (owner_inside_.load(std::memory_order_acquire)) {
      std::this_thread::yield();
    }
  }

  void unlock_as_owner() { owner_inside_.store(false, std::memory_order_release); }
  void unlock_as_visitor() { visitor_inside_.store(false, std::memory_order_release); }
  vmcost::FenceMode mode() const { return fence_.mode(); }

 private:
  vmcost::AsymmetricFence fence_;
  std::atomic<bool> owner_inside_{false};
  std::atomic<bool> visitor_inside_{false};
};

}  // namespace

int main() {
  BiasedLock lock;
  int count = 0;
  std::thread visitor([&] {
    for (int visit = 0; visit < 100; ++visit) {
      lock.lock_as_visitor();
      ++count;
      lock.unlock_as_visitor();
    }
  });
  for (int done = 0; done < 100'000;) {
    if (lock.try_lock_as_owner()) {
      ++count;
      ++done;
      lock.unlock_as_owner();
    }
  }
  visitor.join();
  std::cout << count << " increments with " << name_of(lock.mode()) << " fences\n";
  return count == 100'100 ? 0 : 1;
}
