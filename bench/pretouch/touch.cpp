// Which way of touching memory in advance really backs it, and how fast? The first write afterwards is the proof.
#include "harness/api/question.hpp"
#include "harness/instruments/memory_axes.hpp"
#include "harness/instruments/stall_watch.hpp"
#include "os/residency.hpp"
#include "vmcost/memory/resource.hpp"

namespace vmcost::bench {
namespace {

/// Only map_populate is the resource's to do. Every other method is the crew's, so that no thread starts in the timed
/// step.
MemoryOptions options_for(const Case& c) {
  MemoryOptions options = memory_options(c, 0);
  if (c.is("method", "map_populate")) {
    options.pretouch = Pretouch::map_populate;
    options.pretouch_threads = c.count("threads") == 1 ? 1 : 2;
    validate(options);
  }
  return options;
}

class Touch final : public Experiment {
 public:
  static Question question() {
    return {
        .name = "pretouch/touch",
        .summary = "What each way of pretouching backs, and what it leaves to the first write",
        .real_time = "the pretouch",
        .axes = {source_axis(), enum_axis<Pretouch>("method", "how the memory is touched"), pages_axis(),
                 size_axis("size", "the memory, in all"), count_axis("threads", "threads that share the work"),
                 size_axis("chunk", "what a thread claims at a time"), bystander_axis()},
        .counters = StallWatch::counters() + Counters{"prebacked_ratio", "backed_ratio", "huge_ratio", "faults",
                                                      "first_write_ns", "first_write_faults", "total_ns"},
        .quick =
            {{"source=heap method=store pages=small size=32MiB threads=1", true},
             {"source=heap method=read,auto pages=small size=32MiB threads=1"},
             {"source=mmap method=none,read,store,atomic_add,memset,populate_read,populate_write,map_populate,auto "
              "pages=small size=16MiB threads=1"},
             {"source=mmap method=store,auto pages=small size=16MiB threads=2"},
             {"source=mmap method=read,store pages=huge size=16MiB threads=1"},
             {"source=mmap method=auto pages=huge size=16MiB threads=2"},
             {"source=mmap method=populate_write,auto pages=small size=16MiB threads=1 bystander=mmap"}},
        .full = {{"source=heap,mmap "
                  "method=none,read,store,atomic_add,memset,populate_read,populate_write,map_populate,auto "
                  "pages=small,huge size=256MiB threads=1,2"},
                 {"source=heap,mmap method=store,auto pages=small,huge size=16MiB,1GiB threads=1,2,4,8," +
                  up_to_all_cpus()},
                 {"source=mmap method=auto pages=small,huge size=256MiB threads=2 chunk=2MiB,16MiB,64MiB"},
                 {"source=mmap method=store,atomic_add,populate_write,auto pages=small,huge size=256MiB threads=1,2 "
                  "bystander=mmap"},
                 {"source=mmap method=store,populate_write,auto pages=small size=64MiB,1GiB threads=1 bystander=mmap"}},
        .needs =
            [](const Case& c) {
              return Needs{.bytes = c.size("size"),
                           .threads = c.count("threads"),
                           .uses_allocator = options_for(c).source == Source::heap};
            },
        .default_time = std::chrono::milliseconds(40),
    };
  }

  explicit Touch(const Case& c)
      : placement_(c.count("threads"), watcher_count(c)),
        method_(c.choice<Pretouch>("method")),
        pages_(c),
        size_(c.size("size")),
        chunk_(c.size("chunk")),
        memory_(options_for(c)),
        watch_(placement_, bystander_work(c)) {}

  // It takes a few samples before the kernel hands out the same huge pages again. Until then they may be ones that a
  // hypervisor has taken back, which cost as much as small pages.
  std::size_t warm_ups() const override { return pages_.pages() == Pages::huge ? 4 : 1; }

  void take(Sample& sample) override {
    // On older kernels, such as 6.1, a huge page that was only read is split by the first write. That is the method's
    // result and no false label, so for these methods the warm-up proves the pages, by writing without reading first.
    const bool only_reads = method_ == Pretouch::read || method_ == Pretouch::populate_read;
    Buffer buffer;
    Lap touch;
    if (method_ == Pretouch::map_populate) {
      // No mapping exists beforehand, so none of it is backed.
      sample.set("prebacked_ratio", 0);
      touch = watch_.watch(sample, crew_, [&](std::size_t) { buffer = memory_.acquire(size_); });
    } else {
      buffer = memory_.acquire(size_);
      sample.set("prebacked_ratio", share(detail::backed_bytes(buffer.bytes()), size_));
      PretouchJob job(buffer.bytes(), only_reads && sample.is_warm_up ? Pretouch::none : method_, chunk_);
      touch = watch_.watch(sample, crew_, [&](std::size_t) { job.work(); });
    }
    sample.set("backed_ratio", share(detail::backed_bytes(buffer.bytes()), size_));
    sample.set("huge_ratio", pages_.huge_ratio({&buffer, 1}));

    PretouchJob first_write(buffer.bytes(), Pretouch::store, chunk_);
    const Lap write = crew_.time([&](std::size_t) { first_write.work(); });
    if (!only_reads || sample.is_warm_up) {
      pages_.check({&buffer, 1});
    }
    watch_.idle(sample);

    sample.set("faults", touch.faults);
    sample.set("first_write_ns", write.elapsed());
    sample.set("first_write_faults", write.faults);
    sample.set("total_ns", touch.elapsed() + write.elapsed());
  }

 private:
  Placement placement_;
  Pretouch method_;
  PageRule pages_;
  std::size_t size_;
  std::size_t chunk_;
  MemoryResource memory_;
  Crew crew_{placement_};
  StallWatch watch_;
};

const Registration<Touch> registration;

}  // namespace
}  // namespace vmcost::bench
