#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "vmcost/memory/buffer.hpp"

namespace vmcost::bench {

/// An array for the benchmark's own records. It lies outside the heap and is backed from the start, so it neither
/// shapes the allocator's state nor counts as memory that the allocator gained.
template <class Item>
class Table {
 public:
  explicit Table(std::size_t count)
      : memory_(std::max<std::size_t>(count, 1) * sizeof(Item), {.source = Source::mmap, .pages = Pages::small}),
        items_(reinterpret_cast<Item*>(memory_.data()), count) {
    std::ranges::uninitialized_value_construct(items_);
  }
  Table(Table&& other) noexcept : memory_(std::move(other.memory_)), items_(std::exchange(other.items_, {})) {}
  ~Table() { std::ranges::destroy(items_); }

  std::span<Item> all() const { return items_; }

  /// One of several parts of `length` items each.
  std::span<Item> part(std::size_t index, std::size_t length) const { return items_.subspan(index * length, length); }

 private:
  Buffer memory_;
  std::span<Item> items_;
};

}  // namespace vmcost::bench
