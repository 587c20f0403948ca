// A server starts a thread for each job, and the thread takes over the blocks that its predecessor left. The allocator
// must build and dissolve a cache each time, and find a use for memory whose owner is gone. The control's threads stay.
#include <future>

#include "harness/api/question.hpp"
#include "harness/instruments/crew.hpp"
#include "heap/footprint.hpp"
#include "heap/script.hpp"

namespace vmcost::bench {
namespace {

class Turnover final : public Experiment {
 public:
  static Question question() {
    return {
        .name = "heap/turnover",
        .position = 2,
        .summary = "What it costs when short-lived threads inherit their predecessors' blocks",
        .real_time = "one free and one malloc, with their share of a thread's start and end",
        .axes = {sizes_axis(), count_axis("threads", "threads at a time, each with 4096 blocks"),
                 choice_axis("lifetime", "how long a thread lives",
                             {{"short", "it replaces 8192 blocks and ends"}, {"long", "it stays"}})},
        .counters = CallTimes::counters() + Counters{"overhead_ratio", "held_bytes", "control_ns", "oversubscribed"},
        .quick = {{"sizes=small threads=2", true}, {"sizes=small threads=2 lifetime=long"}},
        .full = {{"sizes=small,medium,mixed lifetime=short,long threads=2," + up_to_all_cpus()}},
        .needs = [](const Case& c) { return Script::needs(c, 2); },
        .default_time = std::chrono::milliseconds(30),
    };
  }

  explicit Turnover(const Case& c) : placement_(c.count("threads"), 0), stay_(c.is("lifetime", "long")), script_(c) {
    const auto fill = [&](std::size_t i) { as_next_thread([&] { script_.fill(i); }); };
    crew_.each(fill);
    pass([](std::size_t) { return Bare(); });
    pass([](std::size_t) { return Bare(); });
    overhead_ = footprint_.overhead_ratio(audit(script_.blocks()));
    crew_.each([&](std::size_t i) { as_next_thread([&] { free_all(script_.blocks(i), Bare()); }); });
    held_ = footprint_.gained_bytes();
    crew_.each(fill);
    pass([](std::size_t) { return Bare(); });
  }

  std::size_t warm_ups() const override { return 0; }

  void take(Sample& sample) override {
    sample.time = pass([](std::size_t) { return Bare(); }) / Script::steps_each;
    sample.set("control_ns", pass([](std::size_t) { return NoAllocator(); }) / Script::steps_each);
    pass([&](std::size_t i) { return times_.of_thread(i); });
    times_.record(sample, crew_);
    sample.set("overhead_ratio", overhead_);
    sample.set("held_bytes", held_);
    sample.set("oversubscribed", placement_.oversubscribed());
  }

 private:
  /// Returns when the task's thread has ended. That thread inherits the CPU of the one that starts it.
  void as_next_thread(auto task) const { stay_ ? task() : std::async(std::launch::async, task).get(); }

  Nanoseconds pass(auto calls_of) {
    constexpr std::size_t steps_of_a_life = 8192;
    const auto generations = [&](std::size_t i) {
      auto calls = calls_of(i);
      for (std::size_t first = 0; first < Script::steps_each; first += steps_of_a_life) {
        as_next_thread([&] { replace(script_.blocks(i), script_.steps(i).subspan(first, steps_of_a_life), calls); });
      }
    };
    return crew_.time(generations).elapsed();
  }

  Placement placement_;
  bool stay_;
  Script script_;
  Crew crew_{placement_};
  CallTimes times_{crew_.size(), 2 * Script::steps_each};
  std::optional<double> overhead_;
  std::optional<std::uint64_t> held_;
  Footprint footprint_;
};

const Registration<Turnover> registration;

}  // namespace
}  // namespace vmcost::bench
