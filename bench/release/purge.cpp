// A service's thread has freed much memory, and a housekeeping thread forces the allocator to give it back, as
// malloc_trim does. Is the first thread held up meanwhile, and what does the purge return?
#include "harness/api/question.hpp"
#include "harness/instruments/page_rule.hpp"
#include "harness/instruments/resident.hpp"
#include "harness/instruments/stall_watch.hpp"
#include "release/mix.hpp"
#include "vmcost/memory/allocator.hpp"

namespace vmcost::bench {
namespace {

class Purge final : public Experiment {
 public:
  static Question question() {
    return {
        .name = "release/purge",
        .position = 4,
        .summary = "What an allocator's forced purge costs the thread that freed the memory, and what it returns",
        .real_time = "the purge",
        .axes = {bystander_axis(), size_axis("size", "the mix of blocks that the bystander has freed")},
        .counters = StallWatch::counters() + Counters{"returned_ratio", "held_bytes", "purged_held_bytes"},
        .quick = {{"bystander=malloc size=32MiB", true}},
        .full = {{"bystander=compute,mmap,malloc size=32MiB,256MiB,1GiB"}},
        .needs =
            [](const Case& c) { return Needs{.bytes = saturated_product(c.size("size"), 2), .uses_allocator = true}; },
    };
  }

  // A survivor in each MiB keeps an allocator from giving the memory back as it is freed.
  explicit Purge(const Case& c)
      : placement_(1, watcher_count(c)),
        size_(c.size("size")),
        mix_(size_, size_ >> 20),
        watch_(placement_, bystander_work(c)) {}

  void take(Sample& sample) override {
    as_owner([&] {
      mix_.fill(sample);
      mix_.free_all_but_survivors();
    });
    const Resident before = Resident::now();

    watch_.watch(sample, crew_, [](std::size_t) { purge_allocator(); });

    const Resident after = Resident::now();
    watch_.idle(sample);
    sample.set("returned_ratio", change(after.bytes, before.bytes, size_ - mix_.live_bytes()));
    sample.set("held_bytes", before.held_bytes());
    sample.set("purged_held_bytes", after.held_bytes());
    as_owner([&] {
      mix_.free_all();
      purge_allocator();
    });
  }

 private:
  /// The blocks are the bystander's, because an allocator keeps a thread's free memory where that thread allocates.
  void as_owner(const std::function<void()>& task) {
    Bystander* bystander = watch_.bystander();
    bystander != nullptr ? bystander->run(task) : task();
  }

  Placement placement_;
  PageRule pages_{Pages::small};
  std::size_t size_;
  Mix mix_;
  Crew crew_{placement_};
  StallWatch watch_;
};

const Registration<Purge> registration;

}  // namespace
}  // namespace vmcost::bench
