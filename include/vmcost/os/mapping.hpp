#pragma once

#include <cstddef>
#include <span>
#include <utility>

namespace vmcost {

struct MappingOptions {
  /// A power of two. Anything up to a page is met for free.
  std::size_t alignment = 1;
  /// Back the pages inside the mmap call (MAP_POPULATE).
  bool populate = false;
};

/// Owns a private, anonymous, writable mapping.
class Mapping {
 public:
  Mapping() = default;
  /// Maps `size` bytes, rounded up to whole pages.
  explicit Mapping(std::size_t size, MappingOptions options = {});
  Mapping(Mapping&& other) noexcept : bytes_(other.detach()) {}
  Mapping& operator=(Mapping other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  /// Unmaps. Call unmap() first to hear of a failure.
  ~Mapping();

  /// Takes over pages that detach() gave up.
  static Mapping adopt(std::span<std::byte> pages) noexcept;
  std::span<std::byte> detach() noexcept { return std::exchange(bytes_, {}); }

  std::span<std::byte> bytes() const noexcept { return bytes_; }

  void unmap() { unmap_front(bytes_.size()); }
  /// Unmaps the first `size` bytes, a whole number of pages, and keeps the rest.
  void unmap_front(std::size_t size);

 private:
  std::span<std::byte> bytes_;
};

}  // namespace vmcost
