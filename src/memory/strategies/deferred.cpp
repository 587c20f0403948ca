// `deferred`: callers queue their blocks, and a background thread purges and releases them in order. A block that
// cannot wait is released as by `purge_first`.
#include "memory/first_error.hpp"
#include "memory/release_queue.hpp"
#include "memory/strategies/purge_first.hpp"
#include "os/fork_guard.hpp"
#include "os/mmap_lock.hpp"
#include "vmcost/os/affinity.hpp"

namespace vmcost::detail {
namespace {

class Reclaimer final : public Releaser, private ReleaseQueue::Owner {
 public:
  explicit Reclaimer(const MemoryOptions& options)
      : limit_bytes_(options.limit_bytes), cpus_(options.reclaimer_cpus), purger_(options) {
    if (!cpus_.empty()) {
      // CPUs that cannot be had are refused now, so that no release has to.
      const ScopedAffinity trial(cpus_);
    }
  }

  ~Reclaimer() override { end_thread(); }

  void release(Block block) override {
    if (block.goes_back_to_kernel() && may_have_other_threads() && is_fit_to_start_thread() &&
        queue_.push({block.bytes(), block.source(), block.adopted()}, limit_bytes_)) {
      block.detach();
      queue_.wake();
    } else {
      purger_.release(std::move(block));
    }
  }

  void drain() override {
    give_back();
    if (held_bytes() == 0) {
      end_thread();
    }
    errors_.rethrow();
  }

  void give_back() override { queue_.wait(); }

  std::size_t held_bytes() const override { return queue_.pending_bytes(); }

 private:
  std::size_t piece_bytes() const noexcept override { return purger_.slice_bytes(); }

  void purge(const ReleaseQueue::Job& job, std::span<std::byte> piece) noexcept override {
    errors_.catch_from([&] { purger_.purge(piece, job.adopted); });
  }

  void finish(const ReleaseQueue::Job& job) noexcept override {
    errors_.catch_from([&] { Block(job.bytes, job.source).release(); });
  }

  GuestThread::Plan plan_thread() noexcept override { return {.name = "vmcost-reclaim", .cpus = cpus_}; }

  void end_thread() {
    queue_.pause();
    queue_.resume();
  }

  std::size_t limit_bytes_;
  std::vector<int> cpus_;
  PurgeFirst purger_;
  ReleaseQueue queue_{*this};
  /// The forking thread finishes what is pending, or the fork would copy its page tables. That may take the lock of
  /// `errors_`, whose own guard must therefore come later.
  ForkGuard fork_guard_{[this] { queue_.pause(); }, [this] { queue_.resume(); }, [this] { queue_.resume_in_child(); }};
  FirstError errors_;
};

/// Each Reclaimer's guard joins its thread.
[[gnu::constructor]] void follow_main_thread() { end_guests_with_main_thread(ForkGuard::pass_all); }

}  // namespace

std::unique_ptr<Releaser> make_deferred(const MemoryOptions& options) { return std::make_unique<Reclaimer>(options); }

}  // namespace vmcost::detail
