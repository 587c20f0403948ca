// Each thread keeps a working set of blocks and replaces them at random, which is most of what programs ask of malloc.
// The control is the same loop with no allocator.
#include "harness/api/question.hpp"
#include "harness/instruments/crew.hpp"
#include "heap/footprint.hpp"
#include "heap/script.hpp"

namespace vmcost::bench {
namespace {

class Churn final : public Experiment {
 public:
  static Question question() {
    return {
        .name = "heap/churn",
        .summary = "What malloc and free cost threads that each replace random blocks of a working set",
        .real_time = "one free and one malloc, on one thread",
        .axes = {sizes_axis(), count_axis("threads", "threads that each have 4096 blocks of their own")},
        .counters = CallTimes::counters() + Counters{"overhead_ratio", "control_ns", "oversubscribed"},
        .quick = {{"sizes=small,mixed threads=1", true}},
        .full = {{"sizes=small,medium,mixed threads=" + up_to_all_cpus()}},
        .needs = [](const Case& c) { return Script::needs(c, 1); },
        .default_time = std::chrono::milliseconds(30),
    };
  }

  explicit Churn(const Case& c) : placement_(c.count("threads"), 0), script_(c) {
    crew_.each([&](std::size_t i) { script_.fill(i); });
    pass([](std::size_t) { return Bare(); });
    pass([](std::size_t) { return Bare(); });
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
    return crew_.time([&](std::size_t i) { replace(script_.blocks(i), script_.steps(i), calls_of(i)); }).elapsed();
  }

  Placement placement_;
  Script script_;
  Crew crew_{placement_};
  CallTimes times_{crew_.size(), 2 * Script::steps_each};
  std::optional<double> overhead_;
  Footprint footprint_;
};

const Registration<Churn> registration;

}  // namespace
}  // namespace vmcost::bench
