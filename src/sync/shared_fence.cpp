// Concurrent callers split one global fence. A caller may rely only on a fence that began after its request: one that
// is under way may have interrupted a thread before the caller's stores were visible.
#include <atomic>
#include <utility>

#include "sync/event.hpp"
#include "sync/fence_mechanism.hpp"
#include "vmcost/sync/asymmetric_fence.hpp"

namespace vmcost::detail {
namespace {

class SharedFence final : public FenceMechanism {
 public:
  explicit SharedFence(std::unique_ptr<FenceMechanism> fence) : fence_(std::move(fence)) {}

  void issue() override {
    // Pairs with the full fence that opens the leader's system call. This load precedes the leader's increment, so the
    // caller's earlier stores precede every interrupt of that call.
    full_fence();
    const std::uint64_t requested = clock_.load();
    const std::uint64_t served = requested + (under_way(requested) ? 3 : 2);
    for (;;) {
      const Event::Count seen = ended_.observe();
      // Reading the leader's final store also passes on all that its fence made visible.
      std::uint64_t now = clock_.load();
      if (now >= served) {
        return;
      }
      if (under_way(now)) {
        ended_.wait(seen);
      } else if (clock_.compare_exchange_strong(now, now + 1)) {
        lead(now);
      }
    }
  }

  std::optional<std::uint64_t> shared_calls() const noexcept override { return clock_.load() / 2; }

 private:
  static bool under_way(std::uint64_t time) { return time % 2 == 1; }

  void lead(std::uint64_t began) {
    try {
      fence_->issue();
    } catch (...) {
      // A failed fence serves nobody: the waiters each get to try for themselves.
      end_at(began);
      throw;
    }
    end_at(began + 2);
  }

  void end_at(std::uint64_t time) {
    clock_.store(time);
    ended_.notify();
  }

  std::unique_ptr<FenceMechanism> fence_;
  /// Ticks when a fence begins and when it ends.
  std::atomic<std::uint64_t> clock_{0};
  Event ended_;
};

}  // namespace

std::unique_ptr<FenceMechanism> make_shared_fence(std::unique_ptr<FenceMechanism> fence) {
  return std::make_unique<SharedFence>(std::move(fence));
}

}  // namespace vmcost::detail
