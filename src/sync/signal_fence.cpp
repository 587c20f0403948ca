// A global fence from signals: each enrolled thread fences in its handler. It wakes sleeping threads as well, and makes
// calls that SA_RESTART does not cover fail with EINTR.
#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

#include "os/signal.hpp"
#include "sync/event.hpp"
#include "sync/fence_mechanism.hpp"
#include "vmcost/sync/asymmetric_fence.hpp"

namespace vmcost::detail {
namespace {

class SignalFence final : public FenceMechanism {
 public:
  void issue() override {
    const pid_t self = current_thread_id();
    const std::lock_guard lock(mutex_);
    // These two fences pair with the handler's, which falls between them.
    full_fence();
    try {
      for (const pid_t peer : peers_) {
        if (peer != self) {
          signal_.send(peer);
          ++sent_;
        }
      }
    } catch (...) {
      await_answers();  // Or the next call would take these answers for its own.
      throw;
    }
    await_answers();
    full_fence();
  }

  void enrol() override {
    signal_.unblock();
    const std::lock_guard lock(mutex_);
    peers_.push_back(current_thread_id());
  }

  void withdraw() noexcept override {
    // A thread that waits here for a fence to end still runs the handler.
    const std::lock_guard lock(mutex_);
    if (const auto peer = std::ranges::find(peers_, current_thread_id()); peer != peers_.end()) {
      peers_.erase(peer);
    }
  }

 private:
  static void answer(void* context) noexcept {
    auto& fence = *static_cast<SignalFence*>(context);
    full_fence();
    fence.answers_.fetch_add(1);
    fence.answered_.notify();
  }

  void await_answers() {
    for (auto seen = answered_.observe(); answers_.load() != sent_; seen = answered_.observe()) {
      answered_.wait(seen);
    }
  }

  std::mutex mutex_;
  std::vector<pid_t> peers_;
  std::uint32_t sent_ = 0;
  std::atomic<std::uint32_t> answers_{0};
  Event answered_;
  PrivateSignal signal_{&answer, this};
};

}  // namespace

std::unique_ptr<FenceMechanism> make_signal_fence() { return std::make_unique<SignalFence>(); }

}  // namespace vmcost::detail
