// A buffer is filled as it grows by realloc, like a string or a list that is appended to. An allocator may extend it,
// remap it or copy it, and a bystander may wait meanwhile. The control fills a buffer that has its final size at once.
#include <vector>

#include "harness/api/question.hpp"
#include "harness/instruments/stall_watch.hpp"
#include "heap/block.hpp"
#include "heap/footprint.hpp"

namespace vmcost::bench {
namespace {

/// From 1 KiB to `size`, by a quarter at a time.
std::vector<std::size_t> steps_to(std::size_t size) {
  std::vector<std::size_t> steps{1024};
  while (steps.back() < size / 8 * 8) {
    steps.push_back(std::min(steps.back() + (steps.back() / 4), size) / 8 * 8);
  }
  return steps;
}

class Growth final : public Experiment {
 public:
  static Question question() {
    return {
        .name = "heap/growth",
        .position = 4,
        .summary = "What growing a buffer by realloc costs its thread, and a bystander",
        .real_time = "growing and filling the buffer",
        .axes = {size_axis("size", "the final size, reached from 1 KiB by a quarter at a time"), bystander_axis()},
        .counters = Counters{"max_ns", "overhead_ratio", "moves", "control_ns"} + StallWatch::counters(),
        .quick = {{"size=8MiB bystander=mmap", true}},
        .full = {{"size=1MiB,8MiB,64MiB,256MiB bystander=none,mmap"}, {"size=64MiB bystander=compute,fault,malloc"}},
        .needs =
            [](const Case& c) {
              // An allocator that copies at each step, and keeps every old copy, holds six times the final size.
              return Needs{.bytes = saturated_product(c.size("size"), 7),
                           .threads = 1 + watcher_count(c),
                           .touches_once = true,
                           .uses_allocator = true};
            },
        .default_time = std::chrono::milliseconds(40),
    };
  }

  explicit Growth(const Case& c)
      : placement_(1, watcher_count(c)), steps_(steps_to(c.size("size"))), watch_(placement_, bystander_work(c)) {
    crew_.each([&](std::size_t) { grow(); });
    overhead_ = footprint_.overhead_ratio(buffer_.size());
    check_and_free();
  }

  void take(Sample& sample) override {
    std::size_t moves = 0;
    watch_.watch(sample, crew_, [&](std::size_t) { moves = grow(); });
    check_and_free();
    watch_.idle(sample);
    sample.set("moves", moves);
    sample.set("max_ns", times_.longest());
    sample.set("overhead_ratio", overhead_);

    const auto fill_at_once = [&](std::size_t) {
      buffer_.allocate(steps_.back(), Bare());
      buffer_.fill();
    };
    sample.set("control_ns", crew_.time(fill_at_once).elapsed());
    check_and_free();
  }

 private:
  /// Returns how often the buffer moved. The calls are so few that clocking them adds nothing.
  std::size_t grow() {
    Clocked calls = times_.of_thread(0);
    buffer_.allocate(steps_.front(), calls);
    buffer_.fill();
    std::size_t moves = 0;
    for (const std::size_t size : std::span(steps_).subspan(1)) {
      moves += buffer_.grow(size, calls) ? 1U : 0U;
    }
    return moves;
  }

  void check_and_free() {
    crew_.each([&](std::size_t) {
      buffer_.check_filled();
      buffer_.free(Bare());
    });
  }

  Placement placement_;
  std::vector<std::size_t> steps_;
  Block buffer_;
  CallTimes times_{1, steps_.size()};
  Crew crew_{placement_};
  StallWatch watch_;
  std::optional<double> overhead_;
  Footprint footprint_;
};

const Registration<Growth> registration;

}  // namespace
}  // namespace vmcost::bench
