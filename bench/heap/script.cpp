#include "heap/script.hpp"

#include <algorithm>
#include <array>

namespace vmcost::bench {
namespace {

std::uint32_t small(std::mt19937& random, std::size_t /*step*/) { return draw_size(random, 16, 5); }

std::uint32_t medium(std::mt19937& random, std::size_t /*step*/) { return draw_size(random, 16, 11); }

// The large blocks are few, so their number and their doublings are not left to chance.
std::uint32_t mixed(std::mt19937& random, std::size_t step) {
  if (step % 1024 == 0) {
    return draw_size(random, 32768U << (step / 1024 % 7), 1);
  }
  return random() % 16 == 0 ? draw_size(random, 512, 6) : small(random, step);
}

struct Sizes {
  const char* name;
  const char* summary;
  std::uint32_t (*draw)(std::mt19937& random, std::size_t step);
  /// Enough for one thread's tables and usual working set, under an allocator that wastes much.
  std::uint64_t most_bytes;
};

constexpr auto all_sizes = std::to_array<Sizes>({
    {"small", "16 to 512 B, with as many in each doubling", small, 8 << 20},
    {"medium", "16 B to 32 KiB, with as many in each doubling", medium, 64 << 20},
    {"mixed", "small, but one in 16 is up to 32 KiB, and one in 1024 up to 4 MiB", mixed, 64 << 20},
});

const Sizes& sizes_of(const Case& chosen) { return *std::ranges::find(all_sizes, chosen.text("sizes"), &Sizes::name); }

}  // namespace

Axis sizes_axis() {
  std::vector<Axis::Choice> choices(all_sizes.size());
  std::ranges::transform(all_sizes, choices.begin(),
                         [](const Sizes& sizes) { return Axis::Choice{sizes.name, sizes.summary}; });
  return choice_axis("sizes", "the sizes of the blocks", std::move(choices));
}

// The standard fixes what the generator yields, but not what its distributions make of that.
std::uint32_t draw_size(std::mt19937& random, std::uint32_t least, std::uint32_t doublings) {
  const std::uint32_t from = least << (random() % doublings);
  return from + (8 * static_cast<std::uint32_t>(random() % (from / 8)));
}

Script::Script(const Case& chosen, std::size_t blocks_each)
    : blocks_each_(blocks_each),
      steps_(chosen.count("threads") * steps_each),
      blocks_(chosen.count("threads") * blocks_each) {
  const Sizes& sizes = sizes_of(chosen);
  for (std::size_t thread = 0; thread < chosen.count("threads"); ++thread) {
    std::mt19937 random(thread);
    const std::span<Step> steps = steps_.part(thread, steps_each);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      steps[i] = {static_cast<std::uint32_t>(random() % blocks_each), sizes.draw(random, i)};
    }
  }
}

Needs Script::needs(const Case& chosen, std::size_t threads_each, std::size_t blocks_each) {
  return {.bytes = saturated_product(chosen.count("threads"), sizes_of(chosen).most_bytes * blocks_each / usual_blocks),
          .threads = saturated_product(chosen.count("threads"), threads_each),
          .touches_once = true,
          .uses_allocator = true};
}

void Script::fill(std::size_t thread) const {
  for (std::size_t i = 0; i < blocks_each_; ++i) {
    blocks(thread)[i].allocate(steps(thread)[i].size, Bare());
  }
}

}  // namespace vmcost::bench
