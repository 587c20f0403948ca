// Producers allocate blocks and consumers free them, as in any pipeline, so memory must find its way back to a thread
// that never frees. In the control, `free_on:same`, each producer empties its own queue.
#include <future>

#include "harness/api/question.hpp"
#include "harness/instruments/crew.hpp"
#include "heap/footprint.hpp"
#include "heap/queue.hpp"
#include "heap/script.hpp"

namespace vmcost::bench {
namespace {

constexpr std::size_t queued_blocks = 16384;

std::size_t threads_on_a_queue(const Case& c) { return c.is("free_on", "other") ? 2 : 1; }

class Handoff final : public Experiment {
 public:
  static Question question() {
    return {
        .name = "heap/handoff",
        .position = 1,
        .summary = "What it costs when blocks are allocated on one thread and freed on another",
        .real_time = "one block through one queue",
        .axes = {sizes_axis(),
                 choice_axis("free_on", "the thread that frees",
                             {{"same", "the one that allocated"}, {"other", "a consumer for each producer"}}),
                 count_axis("threads", "producers, each with a queue of 16384 blocks"),
                 count_axis(
                     "batch",
                     "blocks that are handed over at a time; with few, the consumer frees on the producer's heels"),
                 choice_axis(
                     "consumer",
                     "whether a consumer has ever called malloc, which some allocators wait for to give it a cache",
                     {{"allocates", "it has, as most threads have"}, {"only_frees", "it never has"}})},
        .counters = CallTimes::counters() + Counters{"overhead_ratio", "control_ns", "oversubscribed"},
        .quick = {{"sizes=small free_on=other threads=1", true}, {"sizes=small free_on=same threads=1"}},
        .full = {{"sizes=small,medium,mixed free_on=other,same threads=" + up_to_all_cpus()},
                 {"sizes=small free_on=other threads=1 batch=16,128,1024"},
                 {"sizes=small,mixed free_on=other threads=1 consumer=only_frees"}},
        .needs =
            [](const Case& c) {
              if (queued_blocks % c.count("batch") != 0) {
                throw std::invalid_argument("a batch must be a power of two, up to 16384");
              }
              if (c.is("consumer", "only_frees") && c.is("free_on", "same")) {
                throw std::invalid_argument("a producer that frees its own blocks has called malloc");
              }
              return Script::needs(c, threads_on_a_queue(c) + (c.is("consumer", "only_frees") ? 1 : 0), queued_blocks);
            },
        .default_time = std::chrono::milliseconds(30),
    };
  }

  explicit Handoff(const Case& c)
      : producers_(c.count("threads")),
        batch_(c.count("batch")),
        only_frees_(c.is("consumer", "only_frees")),
        placement_(producers_ * threads_on_a_queue(c), 0),
        script_(c, queued_blocks) {
    crew_.each([&](std::size_t i) {
      if (i < producers_) {
        script_.fill(i);
      }
    });
    pass([](std::size_t) { return Bare(); });
    // A pass ends as it began, with every queue full.
    overhead_ = footprint_.overhead_ratio(audit(script_.blocks()));
  }

  std::size_t warm_ups() const override { return 0; }

  void take(Sample& sample) override {
    sample.time = pass([](std::size_t) { return Bare(); }) / Script::steps_each;
    sample.set("control_ns", pass([](std::size_t) { return NoAllocator(); }) / Script::steps_each);
    pass([&](std::size_t i) { return times_.of_thread(i); });
    times_.record(sample, crew_);
    sample.set("overhead_ratio", overhead_);
    sample.set("oversubscribed", placement_.oversubscribed());
  }

 private:
  Nanoseconds pass(auto calls_of) {
    const Lap lap = crew_.time([&](std::size_t i) {
      const auto task = [&] { work(i, calls_of(i)); };
      try {
        // The threads of a crew have all called malloc, so a consumer that never has must be a new one.
        only_frees_&& i >= producers_ ? std::async(std::launch::async, task).get() : task();
      } catch (...) {
        queues_.all()[i % producers_].abandon();
        throw;
      }
    });
    return lap.elapsed();
  }

  /// The first threads of the crew produce, and the last ones consume. In the control they are the same.
  void work(std::size_t thread, auto calls) {
    const std::size_t lane = thread % producers_;
    Queue& queue = queues_.all()[lane];
    for (std::size_t first = 0; first < Script::steps_each; first += batch_) {
      const auto blocks = script_.blocks(lane).subspan(first % queued_blocks, batch_);
      const auto steps = script_.steps(lane).subspan(first, batch_);
      if (thread + producers_ >= crew_.size()) {
        queue.consume(queued_blocks / batch_,
                      [&] { std::ranges::for_each(blocks, [&](Block& block) { block.free(calls); }); });
      }
      if (thread < producers_) {
        queue.produce([&] {
          for (std::size_t i = 0; i < batch_; ++i) {
            blocks[i].allocate(steps[i].size, calls);
          }
        });
      }
    }
  }

  std::size_t producers_;
  std::size_t batch_;
  bool only_frees_;
  Placement placement_;
  Script script_;
  Table<Queue> queues_{producers_};
  Crew crew_{placement_};
  CallTimes times_{crew_.size(), 2 * Script::steps_each* producers_ / crew_.size()};
  std::optional<double> overhead_;
  Footprint footprint_;
};

const Registration<Handoff> registration;

}  // namespace
}  // namespace vmcost::bench
