#include "tool/ab/order.hpp"

#include <algorithm>

namespace vmcost::tool {
namespace {

/// In shorter blocks, neighbouring rounds would mirror each other so often that they share their noise.
constexpr std::size_t shortest_block = 8;

}  // namespace

std::vector<std::size_t> RoundOrder::next(const std::vector<std::size_t>& sides, std::mt19937_64& random) {
  if (sides != sides_ || block_.empty()) {
    sides_ = sides;
    block_.clear();
    while (block_.size() < shortest_block) {
      std::vector<std::size_t> order = sides;
      std::ranges::shuffle(order, random);
      for (std::size_t i = 0; i < order.size(); ++i) {
        std::ranges::rotate(order, order.begin() + 1);
        block_.push_back(order);
        block_.emplace_back(order.rbegin(), order.rend());
      }
    }
    std::ranges::shuffle(block_, random);
  }
  std::vector<std::size_t> order = std::move(block_.back());
  block_.pop_back();
  return order;
}

}  // namespace vmcost::tool
