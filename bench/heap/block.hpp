#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <span>

#include "heap/calls.hpp"

namespace vmcost::bench {

/// A place for one block from malloc. The block bears a stamp that no other live block has, and whatever finds the
/// stamp changed throws std::runtime_error. Sizes are multiples of 8 bytes, and at least 16.
class Block {
 public:
  Block() = default;
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  /// A damaged block is not freed, so that the case ends with its message and not with a crash.
  ~Block() {
    if (!words_.empty() && ends_are_stamped()) {
      std::free(words_.data());
    }
  }

  /// 0 while there is no block.
  std::size_t size() const { return words_.size_bytes(); }
  std::span<std::uint64_t> words() const { return words_; }

  /// Stamps both ends, and a word of each page between. That backs the block as writing all of it would, and leaves
  /// the time to the allocator.
  void allocate(std::size_t size, Calling auto&& calls) {
    void* memory = nullptr;
    calls([&] { memory = std::malloc(size); });
    hold(memory, size);
    stamp_pages();
  }

  void free(Calling auto&& calls) {
    check_ends();
    calls([&] { std::free(words_.data()); });
    words_ = {};
  }

  void allocate(std::size_t /*size*/, NoAllocator /*control*/) { stamp_pages(); }
  void free(NoAllocator /*control*/) const { check_ends(); }

  /// Enlarges a block that is filled, and fills the new part. Returns whether realloc moved it.
  bool grow(std::size_t size, Calling auto&& calls) {
    const auto address = reinterpret_cast<std::uintptr_t>(words_.data());
    const std::size_t filled = words_.size();
    void* memory = nullptr;
    calls([&] { memory = std::realloc(words_.data(), size); });
    hold(memory, size);
    fill(filled);
    return reinterpret_cast<std::uintptr_t>(memory) != address;
  }

  /// Stamps every word from the `first` on.
  void fill(std::size_t first = 0);
  void check_filled() const;

  void check_ends() const {
    if (!ends_are_stamped()) [[unlikely]] {
      fail();
    }
  }

 private:
  std::uint64_t stamp() const { return ~std::uint64_t{reinterpret_cast<std::uintptr_t>(this)}; }

  /// Through a volatile access, which the compiler can neither drop nor answer from what was last stored.
  volatile std::uint64_t& word(std::size_t index) const { return words_[index]; }

  bool ends_are_stamped() const { return word(0) == stamp() && word(words_.size() - 1) == stamp(); }

  void stamp_pages() {
    constexpr std::size_t smallest_page = 4096 / sizeof(std::uint64_t);
    const std::size_t last = words_.size() - 1;
    word(0) = stamp();
    for (std::size_t index = smallest_page; index < last; index += smallest_page) {
      word(index) = stamp();
    }
    word(last) = stamp();
  }

  void hold(void* memory, std::size_t size) {
    if (memory == nullptr) [[unlikely]] {
      throw std::bad_alloc();
    }
    words_ = {static_cast<std::uint64_t*>(memory), size / sizeof(std::uint64_t)};
  }

  [[noreturn]] void fail() const;

  std::span<std::uint64_t> words_;
};

/// Proves that no two of the live blocks share a byte, by filling all and then checking all. Returns their total size.
std::size_t audit(std::span<Block> blocks);

/// Frees those that are live.
void free_all(std::span<Block> blocks, auto&& calls) {
  for (Block& block : blocks) {
    if (block.size() > 0) {
      block.free(calls);
    }
  }
}

}  // namespace vmcost::bench
