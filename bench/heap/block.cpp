#include "heap/block.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

namespace vmcost::bench {

void Block::fill(std::size_t first) { std::ranges::fill(words_.subspan(first), stamp()); }

void Block::check_filled() const {
  if (!std::ranges::all_of(words_, [expected = stamp()](std::uint64_t found) { return found == expected; })) {
    fail();
  }
}

void Block::fail() const {
  throw std::runtime_error(fmt::format("the allocator corrupted a live block: the {} bytes at {} have changed", size(),
                                       fmt::ptr(words_.data())));
}

std::size_t audit(std::span<Block> blocks) {
  std::size_t live = 0;
  for (Block& block : blocks) {
    if (block.size() > 0) {
      block.check_ends();
      block.fill();
      live += block.size();
    }
  }
  std::ranges::for_each(blocks, &Block::check_filled);
  return live;
}

}  // namespace vmcost::bench
