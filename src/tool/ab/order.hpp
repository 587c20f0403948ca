#pragma once

#include <cstddef>
#include <random>
#include <vector>

namespace vmcost::tool {

/// The order of the sides in each round. It is random, so that drift cannot favour a side, and balanced, so that going
/// first cannot: over a block of rounds every side takes every place, and precedes every other, equally often.
class RoundOrder {
 public:
  /// A permutation of `sides`. A change in them starts a new block.
  std::vector<std::size_t> next(const std::vector<std::size_t>& sides, std::mt19937_64& random);

 private:
  std::vector<std::size_t> sides_;
  std::vector<std::vector<std::size_t>> block_;
};

}  // namespace vmcost::tool
