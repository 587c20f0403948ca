// Allocate, touch, free and repeat. Above some size an allocator hands each block back to the kernel, and then every
// cycle pays for its faults again and interrupts every busy sibling. `pool` is the remedy, and the control.
// Processes share no address space, so what they save over threads is what sharing one costs.
#include <algorithm>
#include <deque>
#include <limits>
#include <numeric>
#include <vector>

#include "harness/api/question.hpp"
#include "harness/instruments/bystander.hpp"
#include "harness/instruments/crew.hpp"
#include "harness/instruments/interrupt_meter.hpp"
#include "harness/instruments/memory_axes.hpp"
#include "harness/instruments/process_crew.hpp"
#include "harness/instruments/resident.hpp"
#include "preload/release/control.hpp"
#include "vmcost/memory/resource.hpp"

namespace vmcost::bench {
namespace {

std::uint64_t all_blocks(const Case& c) { return saturated_product(c.size("size"), c.count("threads")); }

class Reuse final : public Experiment {
 public:
  static Question question() {
    return {
        .name = "release/reuse",
        .position = 1,
        .summary = "What a cycle of allocating, touching and freeing costs, by size and by threads",
        .real_time = "one cycle of one thread",
        .axes = {source_axis(), strategy_axis(),
                 choice_axis(
                     "free_on", "the thread that frees",
                     {{"same", "the one that allocated"}, {"other", "another, in turn; the hand-over is not timed"}}),
                 count_axis("siblings", "other threads, busy computing", 0), size_axis("size", "the block"),
                 count_axis("threads", "threads that each allocate, touch and free a block of their own"),
                 choice_axis("workers", "what those threads belong to",
                             {{"threads", "one process, and so one address space"},
                              {"processes", "a process each, which has no sibling either"}})},
        .counters = Counters{"faults", "free_ns", "kept_bytes", "oversubscribed"} + InterruptMeter::counters(),
        .quick = {{"source=heap strategy=direct free_on=same siblings=1 size=8MiB", true},
                  {"source=heap strategy=direct free_on=same siblings=1 size=4MiB,32MiB"},
                  {"source=heap strategy=direct free_on=other siblings=1 size=4MiB"},
                  {"source=heap strategy=pool free_on=same siblings=1 size=32MiB"},
                  {"source=mmap strategy=direct,pool free_on=same siblings=0 size=1MiB threads=1,2"},
                  {"source=mmap strategy=direct free_on=same siblings=0 size=1MiB threads=2 workers=processes"}},
        .full =
            {{"source=heap strategy=direct,pool free_on=same,other siblings=1 "
              "size=64KiB,256KiB,1MiB,4MiB,7MiB,8MiB,16MiB,24MiB,32MiB,64MiB"},
             {"source=heap,mmap strategy=direct,lazy,pool free_on=same siblings=0,1,3 size=1MiB,32MiB"},
             {"source=heap,mmap strategy=direct,pool free_on=same siblings=0 size=1MiB,32MiB workers=threads,processes "
              "threads=1,2,4,8," +
              up_to_all_cpus()}},
        .needs =
            [](const Case& c) {
              if (c.is("workers", "processes") && c.is("free_on", "other")) {
                throw std::invalid_argument("a process cannot free the block of another");
              }
              // An allocator may hold an earlier block or two, and `deferred` one more.
              return Needs{.bytes = saturated_product(all_blocks(c), 3),
                           .threads = saturated_sum(c.count("siblings"), saturated_product(c.count("threads"), 2)),
                           .uses_allocator = memory_options(c, 0).source == Source::heap};
            },
        .default_time = std::chrono::milliseconds(25),
    };
  }

  explicit Reuse(const Case& c)
      : placement_(c.count("threads"), c.count("siblings")),
        size_(c.size("size")),
        // Enough cycles to average out an allocator that trims only now and then.
        cycles_each_(std::clamp<std::size_t>((std::size_t{16} << 20) / size_, 1, 64)),
        memory_(memory_options(c, all_blocks(c))) {
    if (c.is("workers", "processes")) {
      processes_.emplace(placement_, [this](std::size_t i) { return settled(cycle(i)); });
    } else {
      threads_.emplace(placement_);
    }
    for (std::size_t i = 0; i < c.count("siblings"); ++i) {
      siblings_.emplace_back(placement_.watcher_cpu(i), [] {});
    }
    for (std::size_t i = 0; c.is("free_on", "other") && i < placement_.callers(); ++i) {
      others_.emplace_back(placement_.caller_cpu(placement_.callers() + i));
    }
  }

  void take(Sample& sample) override {
    const std::size_t cycles = cycles_each_ * placement_.callers();
    std::ranges::for_each(siblings_, &Bystander::wake);
    const InterruptMeter interrupts(placement_);
    std::vector<Spent> parts(placement_.callers());
    if (threads_) {
      threads_->time([&](std::size_t i) { parts[i] = cycle(i); });
    }
    const Spent spent = processes_ ? total(processes_->run()) : settled(total(parts));
    interrupts.record(sample, cycles);
    for (Bystander& sibling : siblings_) {
      sibling.close(Clock::now());
      sibling.finish();
    }

    sample.time = (spent.filling + spent.freeing) / cycles;
    sample.set("free_ns", spent.freeing / cycles);
    sample.set("faults", spent.faults / static_cast<double>(cycles));
    sample.set("kept_bytes", spent.kept_bytes);
    sample.set("oversubscribed", placement_.oversubscribed());
  }

 private:
  /// A figure that could not be read is no number, which spreads to any sum, and which a row leaves out.
  static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

  struct Spent {
    Nanoseconds filling{};
    Nanoseconds freeing{};
    double faults = 0;
    double kept_bytes = 0;
  };

  static Spent total(const std::vector<Spent>& parts) {
    return std::accumulate(parts.begin(), parts.end(), Spent(), [](const Spent& a, const Spent& b) {
      return Spent{a.filling + b.filling, a.freeing + b.freeing, a.faults + b.faults, a.kept_bytes + b.kept_bytes};
    });
  }

  Spent cycle(std::size_t caller) {
    Spent spent;
    const auto faults_before = detail::thread_faults();
    for (std::size_t i = 0; i < cycles_each_; ++i) {
      Buffer buffer;
      spent.filling += time_of([&] { PretouchJob((buffer = memory_.acquire(size_)).bytes(), Pretouch::store).work(); });
      const auto free = [&] { spent.freeing += time_of([&] { buffer.release(); }); };
      others_.empty() ? free() : others_[caller].run(free);
    }
    spent.faults = change(faults_before, detail::thread_faults()).value_or(unknown);
    return spent;
  }

  /// Adds what this process keeps, once the work that was left for later is done.
  Spent settled(Spent spent) {
    memory_.drain();
    preload::drain();
    spent.kept_bytes = change(0, Resident::now().held_bytes()).value_or(unknown);
    return spent;
  }

  Placement placement_;
  std::size_t size_;
  std::size_t cycles_each_;
  MemoryResource memory_;
  std::deque<Worker> others_;
  std::optional<Crew> threads_;
  std::optional<ProcessCrew<Spent>> processes_;
  std::deque<Bystander> siblings_;
};

const Registration<Reuse> registration;

}  // namespace
}  // namespace vmcost::bench
