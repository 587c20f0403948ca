#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include "vmcost/memory/options.hpp"
#include "vmcost/os/mapping.hpp"

namespace vmcost::detail {

/// Owns memory from either source. Whatever else goes wrong, its destructor gives the memory back.
class Block {
 public:
  Block() = default;
  /// Takes over bytes from malloc, or the leading bytes of a mapping that ends with their last page.
  Block(std::span<std::byte> bytes, Source source) noexcept : bytes_(bytes), source_(source) {}
  Block(Block&& other) noexcept : bytes_(other.detach()), source_(other.source_), adopted_(other.adopted_) {}
  Block& operator=(Block other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(source_, other.source_);
    std::swap(adopted_, other.adopted_);
    return *this;
  }
  ~Block();

  /// Takes over memory that the user made. It may be anything, a file for one, so it must never be handed out again.
  static Block adopt(std::span<std::byte> bytes, Source source) noexcept {
    Block block(bytes, source);
    block.adopted_ = true;
    return block;
  }
  bool adopted() const noexcept { return adopted_; }
  Source source() const noexcept { return source_; }

  /// False for a heap block whose pages the allocator would keep for the next request. A remedy changes when memory
  /// goes back and never whether, so such a block is not purged.
  bool goes_back_to_kernel() const noexcept;

  std::span<std::byte> bytes() const noexcept { return bytes_; }
  std::size_t size() const noexcept { return bytes_.size(); }
  std::span<std::byte> detach() noexcept { return std::exchange(bytes_, {}); }

  /// One free or munmap.
  void release();

  /// For the mmap source only.
  Mapping into_mapping() noexcept;

 private:
  std::span<std::byte> bytes_;
  Source source_ = Source::heap;
  bool adopted_ = false;
};

}  // namespace vmcost::detail
