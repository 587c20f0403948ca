// A long-lived program goes through phases that each want other sizes, and a few blocks of each phase live on. Can the
// allocator use the memory around those survivors for what comes later? The control has no survivors.
#include <vector>

#include "harness/api/question.hpp"
#include "harness/instruments/crew.hpp"
#include "heap/footprint.hpp"
#include "heap/script.hpp"

namespace vmcost::bench {
namespace {

constexpr std::size_t bytes_of_a_phase = std::size_t{4} << 20;

/// A phase's sizes span two doublings, from 64 B, 512 B, 4 KiB, 128 B and so on. The ninth is like the first.
std::uint32_t least_size(std::size_t phase) { return 64U << (3 * phase % 8); }

/// Those sizes average 2.25 times the least.
std::size_t blocks_in(std::size_t phase) { return bytes_of_a_phase * 4 / 9 / least_size(phase); }

std::size_t blocks_before(std::size_t phase) {
  std::size_t blocks = 0;
  for (std::size_t earlier = 0; earlier < phase; ++earlier) {
    blocks += blocks_in(earlier);
  }
  return blocks;
}

class Aging final : public Experiment {
 public:
  static Question question() {
    return {
        .name = "heap/aging",
        .position = 5,
        .summary = "How much memory an allocator needs as the sizes shift from phase to phase around a few survivors",
        .real_time = "one malloc and one free, over all phases",
        .axes = {count_axis("phases", "phases that each replace the blocks of the last by 4 MiB of other sizes"),
                 count_axis("survivors", "blocks of each phase that stay allocated", 0)},
        .counters = CallTimes::counters() + Counters{"overhead_ratio", "phase_N_overhead_ratio", "live_bytes"},
        .quick = {{"phases=8", true}, {"phases=8 survivors=0"}},
        .full = {{"phases=8,32 survivors=0,8,32,128"}},
        .needs =
            [](const Case& c) {
              if (c.count("phases") > 1000) {
                throw std::invalid_argument("each phase has a counter of its own, so there are at most 1000");
              }
              return Needs{.bytes = (c.count("phases") + 1) * 2 * bytes_of_a_phase,
                           .touches_once = true,
                           .uses_allocator = true};
            },
        .default_time = std::chrono::milliseconds(30),
    };
  }

  explicit Aging(const Case& c) : phases_(c.count("phases")), fates_(draw_fates(c.count("survivors"))) {
    for (std::size_t phase = 0; phase < phases_; ++phase) {
      crew_.each([&](std::size_t) { enter(phase, Bare()); });
      live_bytes_ = audit(blocks_.all().first(blocks_before(phase + 1)));
      overheads_.push_back(footprint_.overhead_ratio(live_bytes_));
    }
    crew_.each([&](std::size_t) { free_all(blocks_.all(), Bare()); });
  }

  std::size_t warm_ups() const override { return 0; }

  void take(Sample& sample) override {
    sample.time = life(Bare()) / blocks_.all().size();
    life(times_.of_thread(0));
    times_.record(sample, crew_);
    sample.set("live_bytes", live_bytes_);
    sample.set("overhead_ratio", overheads_.back());
  }

  void conclude(Sample& row) override {
    for (std::size_t phase = 0; phase < phases_; ++phase) {
      row.set("phase_" + std::to_string(phase + 1) + "_overhead_ratio", overheads_[phase]);
    }
  }

 private:
  struct Fate {
    std::uint32_t size;
    bool survives;
  };

  Table<Fate> draw_fates(std::size_t survivors) const {
    Table<Fate> fates(blocks_before(phases_));
    std::mt19937 random;
    auto next = fates.all().begin();
    for (std::size_t phase = 0; phase < phases_; ++phase) {
      std::size_t wanted = survivors;
      for (std::size_t left = blocks_in(phase); left > 0; --left) {
        *next = {draw_size(random, least_size(phase), 2), random() % left < wanted};
        wanted -= next++->survives ? 1U : 0U;
      }
    }
    return fates;
  }

  /// Frees the blocks of the phase before, but for its survivors, and allocates this one's.
  void enter(std::size_t phase, auto&& calls) {
    const std::size_t first = blocks_before(phase);
    for (std::size_t i = phase == 0 ? first : blocks_before(phase - 1); i < first; ++i) {
      if (!fates_.all()[i].survives) {
        blocks_.all()[i].free(calls);
      }
    }
    for (std::size_t i = first, end = first + blocks_in(phase); i < end; ++i) {
      blocks_.all()[i].allocate(fates_.all()[i].size, calls);
    }
  }

  Nanoseconds life(auto calls) {
    const Lap lap = crew_.time([&](std::size_t) {
      for (std::size_t phase = 0; phase < phases_; ++phase) {
        enter(phase, calls);
      }
      free_all(blocks_.all(), calls);
    });
    return lap.elapsed();
  }

  Placement placement_{1, 0};
  std::size_t phases_;
  Table<Fate> fates_;
  Table<Block> blocks_{fates_.all().size()};
  CallTimes times_{1, 2 * fates_.all().size()};
  Crew crew_{placement_};
  std::size_t live_bytes_ = 0;
  std::vector<std::optional<double>> overheads_;
  Footprint footprint_;
};

const Registration<Aging> registration;

}  // namespace
}  // namespace vmcost::bench
