// Threads count in small blocks of their own. Where the allocator has put two threads' blocks on one cache line, every
// write takes the line from the other thread. In the control, padding keeps the counts apart under any allocator.
#include <map>
#include <set>

#include "harness/api/question.hpp"
#include "harness/instruments/crew.hpp"
#include "heap/block.hpp"

namespace vmcost::bench {
namespace {

constexpr std::size_t blocks_each = 16;
constexpr std::size_t rounds = 16384;
constexpr std::size_t cache_line = 64;
/// A count between two stamps. The padding is two lines on either side, as some CPUs fetch lines in pairs.
constexpr std::size_t small_size = 24;
constexpr std::size_t padded_size = small_size + (4 * cache_line);

volatile std::uint64_t& count_in(const Block& block) { return block.words()[block.words().size() / 2]; }

class Sharing final : public Experiment {
 public:
  static Question question() {
    return {
        .name = "heap/sharing",
        .position = 3,
        .summary = "Whether the allocator makes threads share cache lines, and what that costs their writes",
        .real_time = "one write, on one thread",
        .axes = {count_axis("threads", "threads that each write to 16 blocks of 24 B")},
        .counters = {"shared_line_ratio", "control_ns", "oversubscribed"},
        .quick = {{"threads=2", true}},
        .full = {{"threads=" + up_to_all_cpus()}},
        .needs =
            [](const Case& c) {
              return Needs{.bytes = saturated_product(c.count("threads"), 1 << 20),
                           .threads = c.count("threads"),
                           .touches_once = true,
                           .uses_allocator = true};
            },
        .default_time = std::chrono::milliseconds(20),
    };
  }

  explicit Sharing(const Case& c) : placement_(c.count("threads"), 0) {
    hand_out(small_, small_size);
    hand_out(padded_, padded_size);
  }

  void take(Sample& sample) override {
    sample.time = time_of_a_write(small_);
    sample.set("control_ns", time_of_a_write(padded_));
    sample.set("shared_line_ratio", shared_line_ratio());
    sample.set("oversubscribed", placement_.oversubscribed());
  }

 private:
  /// A thread gets half of its blocks by asking. For each of the others it first frees one that this thread has made
  /// for it, as a worker frees the message that brought its job, and the allocator may give that one back.
  void hand_out(const Table<Block>& blocks, std::size_t size) {
    for (std::size_t k = 0; k < blocks_each; ++k) {
      const bool after_a_message = k >= blocks_each / 2;
      for (std::size_t i = 0; after_a_message && i < crew_.size(); ++i) {
        blocks.part(i, blocks_each)[k].allocate(size, Bare());
      }
      crew_.each([&](std::size_t i) {
        Block& block = blocks.part(i, blocks_each)[k];
        if (after_a_message) {
          block.free(Bare());
        }
        block.allocate(size, Bare());
      });
    }
    audit(blocks.all());
  }

  Nanoseconds time_of_a_write(const Table<Block>& blocks) {
    const Lap lap = crew_.time([&](std::size_t i) {
      for (std::size_t round = 0; round < rounds; ++round) {
        for (const Block& block : blocks.part(i, blocks_each)) {
          count_in(block) = count_in(block) + 1;
        }
      }
    });
    std::ranges::for_each(blocks.all(), &Block::check_ends);
    return lap.elapsed() / (rounds * blocks_each);
  }

  double shared_line_ratio() const {
    const auto line_of = [](const Block& block) {
      return reinterpret_cast<std::uintptr_t>(&count_in(block)) / cache_line;
    };
    const std::span<Block> blocks = small_.all();
    std::map<std::uintptr_t, std::set<std::size_t>> writers;
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      writers[line_of(blocks[i])].insert(i / blocks_each);
    }
    const auto shared = std::ranges::count_if(blocks, [&](const Block& b) { return writers[line_of(b)].size() > 1; });
    return static_cast<double>(shared) / static_cast<double>(blocks.size());
  }

  Placement placement_;
  Table<Block> small_{placement_.callers() * blocks_each};
  Table<Block> padded_{placement_.callers() * blocks_each};
  Crew crew_{placement_};
};

const Registration<Sharing> registration;

}  // namespace
}  // namespace vmcost::bench
