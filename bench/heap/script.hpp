// What each thread asks of the allocator. It is drawn beforehand from fixed seeds, so every allocator gets the same
// requests, and none is timed together with a random number generator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <span>

#include "harness/api/question.hpp"
#include "heap/block.hpp"
#include "heap/table.hpp"

namespace vmcost::bench {

Axis sizes_axis();

/// A size from `least` up, over some doublings that are each as likely.
std::uint32_t draw_size(std::mt19937& random, std::uint32_t least, std::uint32_t doublings);

/// A working set of blocks for each of `threads`, and the steps that replace them, in the case's `sizes`.
class Script {
 public:
  static constexpr std::size_t usual_blocks = 4096;
  /// Too many for a branch predictor to learn.
  static constexpr std::size_t steps_each = 32768;

  struct Step {
    std::uint32_t block;
    std::uint32_t size;
  };

  explicit Script(const Case& chosen, std::size_t blocks_each = usual_blocks);

  /// For a question that runs `threads_each` threads at once on each working set.
  static Needs needs(const Case& chosen, std::size_t threads_each, std::size_t blocks_each = usual_blocks);

  std::span<Block> blocks() const { return blocks_.all(); }
  std::span<Block> blocks(std::size_t thread) const { return blocks_.part(thread, blocks_each_); }
  std::span<const Step> steps(std::size_t thread) const { return steps_.part(thread, steps_each); }

  /// Allocates a thread's working set.
  void fill(std::size_t thread) const;

 private:
  std::size_t blocks_each_;
  Table<Step> steps_;
  Table<Block> blocks_;
};

/// Frees the block that each step names, and allocates one of the step's size in its place.
void replace(std::span<Block> blocks, std::span<const Script::Step> steps, auto&& calls) {
  for (const Script::Step step : steps) {
    blocks[step.block].free(calls);
    blocks[step.block].allocate(step.size, calls);
  }
}

}  // namespace vmcost::bench
