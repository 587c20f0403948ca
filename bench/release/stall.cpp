// Threads release large blocks at a barrier. What does that cost them, and a thread that did nothing?
#include "harness/api/question.hpp"
#include "harness/instruments/blocks.hpp"
#include "harness/instruments/memory_axes.hpp"
#include "harness/instruments/stall_watch.hpp"

namespace vmcost::bench {
namespace {

class Stall final : public Experiment {
 public:
  static Question question() {
    return {
        .name = "release/stall",
        .summary = "What releasing large blocks costs the callers, and a bystander",
        .real_time = "from the barrier to the last caller's return",
        .axes = {source_or_file_axis(), strategy_axis(), bystander_axis(), pages_axis(),
                 size_axis("size", "each caller's block"), count_axis("threads", "callers"), slice_axis(), pace_axis(),
                 mapper_axis()},
        .counters = StallWatch::counters() +
                    Counters{"returned_ratio", "lazy_free_bytes", "huge_ratio", "dirty_ratio", "mapper_stall_ns"},
        .quick =
            {{"source=heap strategy=direct,purge_first bystander=mmap pages=small size=64MiB threads=1", true},
             {"source=heap strategy=direct,purge_first bystander=mmap pages=small size=64MiB threads=2"},
             {"source=heap strategy=deferred,lazy bystander=mmap pages=small size=64MiB threads=1"},
             {"source=heap strategy=direct bystander=compute,fault,malloc pages=small size=64MiB threads=1"},
             {"source=heap strategy=direct bystander=mmap pages=huge size=64MiB threads=1"},
             {"source=heap strategy=direct bystander=mmap pages=small size=16MiB,32MiB threads=1"},
             {"source=mmap strategy=direct,sliced_unmap,purge_first bystander=mmap pages=small size=32MiB threads=1"},
             {"source=mmap strategy=direct,purge_first bystander=none pages=small size=32MiB threads=2"},
             {"source=file strategy=direct,purge_first bystander=mmap pages=small size=32MiB threads=1"},
             {"source=mmap strategy=direct bystander=fault_only pages=small size=32MiB threads=1 mapper=off,on"},
             {"source=mmap strategy=purge_first bystander=fault_only pages=small size=32MiB threads=1 mapper=on"}},
        .full = {{"source=heap,mmap strategy=direct,sliced_unmap,purge_first,lazy,deferred,pool bystander=mmap "
                  "pages=small,huge size=4MiB,16MiB,64MiB,256MiB,1GiB threads=1"},
                 {"source=heap,mmap strategy=direct,purge_first,deferred bystander=none,compute,fault,malloc "
                  "pages=small size=256MiB threads=1"},
                 {"source=heap,mmap strategy=direct,purge_first,deferred bystander=none,mmap pages=small size=256MiB "
                  "threads=1,2,4,8," +
                  up_to_all_cpus()},
                 {"source=mmap strategy=sliced_unmap,purge_first bystander=none,mmap pages=small size=256MiB threads=1 "
                  "slice=2MiB,4MiB,64MiB"},
                 {"source=mmap strategy=purge_first,deferred bystander=mmap pages=small size=256MiB threads=1,2 "
                  "pace=on,off"},
                 {"source=file strategy=direct,purge_first,deferred bystander=mmap pages=small size=64MiB,512MiB "
                  "threads=1"},
                 {"source=mmap strategy=direct,purge_first,deferred bystander=fault,fault_only pages=small size=256MiB "
                  "threads=1 mapper=off,on"}},
        .needs =
            [](const Case& c) {
              Needs needs = Blocks::needs(c);
              needs.threads = saturated_sum(needs.threads, watcher_count(c));
              return needs;
            },
    };
  }

  explicit Stall(const Case& c)
      : placement_(c.count("threads"), watcher_count(c)),
        pages_(c),
        blocks_(c),
        watch_(placement_, bystander_work(c)) {}

  void take(Sample& sample) override {
    sample.set("huge_ratio", blocks_.fill(crew_, pages_, sample));

    watch_.watch(sample, crew_, [&](std::size_t i) { blocks_.release(i); }, [&] { blocks_.drain(); });

    sample.set("lazy_free_bytes", blocks_.account(sample).lazy_bytes);
    watch_.idle(sample);
  }

 private:
  Placement placement_;
  PageRule pages_;
  Blocks blocks_;
  Crew crew_{placement_};
  StallWatch watch_;
};

const Registration<Stall> registration;

}  // namespace
}  // namespace vmcost::bench
