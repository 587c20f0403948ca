// A mix of sizes is freed around a few survivors, and resident memory stays high. Is that a leak or a delay?
// What idling returns was a delay; what only a purge returns is the allocator's choice; the rest, beyond the survivors,
// is fragmentation. The control has no survivors.
#include <cstring>
#include <thread>

#include <benchmark/benchmark.h>

#include "harness/api/question.hpp"
#include "harness/instruments/heap_block.hpp"
#include "harness/instruments/placement.hpp"
#include "harness/instruments/resident.hpp"
#include "harness/instruments/worker.hpp"
#include "release/mix.hpp"
#include "vmcost/memory/allocator.hpp"

namespace vmcost::bench {
namespace {

class Retention final : public Experiment {
 public:
  static Question question() {
    return {
        .name = "release/retention",
        .position = 2,
        .summary = "What an allocator still holds after a mix of sizes is freed: at once, after idling, after a purge",
        .real_time = "the frees",
        .axes = {size_axis("size", "the mix, in all"), count_axis("survivors", "blocks that stay allocated", 0),
                 choice_axis(
                     "activity", "what the thread does while idle",
                     {{"none", "sleeps"},
                      {"light", "a few small allocations each millisecond, which drive an allocator's timers"}}),
                 duration_axis("idle", "the wait before the second look")},
        .counters = {"live_bytes", "held_bytes", "idle_held_bytes", "purged_held_bytes", "lazy_free_bytes",
                     "idle_lazy_free_bytes", "purged_lazy_free_bytes", "purge_ns"},
        .quick = {{"size=32MiB survivors=0 activity=light idle=10ms"},
                  {"size=32MiB survivors=16 activity=light idle=10ms", true}},
        .full = {{"size=256MiB survivors=0,16,256 activity=none,light idle=100ms"},
                 {"size=256MiB survivors=16 activity=none,light idle=2s"}},
        .needs =
            [](const Case& c) {
              return Needs{.bytes = saturated_product(c.size("size"), 2),
                           .sample_time = c.duration("idle"),
                           .uses_allocator = true};
            },
    };
  }

  explicit Retention(const Case& c)
      : mix_(c.size("size"), c.count("survivors")), idle_(c.duration("idle")), active_(c.is("activity", "light")) {}

  // The owner makes every call, since an allocator's caches and timers belong to the thread. This thread takes the
  // readings, whose allocations would otherwise be survivors too.
  void take(Sample& sample) override {
    owner_.run([&] {
      mix_.fill(sample);
      sample.time = time_of([&] { mix_.free_all_but_survivors(); });
    });
    look(sample, "");
    owner_.run([&] { idle(sample.is_warm_up ? std::chrono::milliseconds(1) : idle_); });
    look(sample, "idle_");
    Nanoseconds purge{};
    owner_.run([&] { purge = time_of(purge_allocator); });
    look(sample, "purged_");
    sample.set("purge_ns", purge);
    sample.set("live_bytes", mix_.live_bytes());
    owner_.run([&] {
      mix_.free_all();
      purge_allocator();
    });
  }

 private:
  void idle(std::chrono::nanoseconds length) const {
    const TimePoint end = Clock::now() + length;
    while (active_ && Clock::now() < end) {
      for (std::size_t size = 64; size <= 65536; size *= 2) {
        const HeapBlock passing = heap_block(size);
        benchmark::DoNotOptimize(std::memset(passing.get(), 1, size));
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    std::this_thread::sleep_until(end);
  }

  static void look(Sample& sample, const std::string& when) {
    const Resident now = Resident::now();
    sample.set(when + "held_bytes", now.held_bytes());
    sample.set(when + "lazy_free_bytes", now.lazy_bytes);
  }

  Placement placement_{1, 0};
  Mix mix_;
  std::chrono::nanoseconds idle_;
  bool active_;
  Worker owner_{placement_.caller_cpu(0)};
};

const Registration<Retention> registration;

}  // namespace
}  // namespace vmcost::bench
