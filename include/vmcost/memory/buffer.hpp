#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "vmcost/memory/options.hpp"

namespace vmcost {
namespace detail {
class Supply;
}

/// Owns uninitialised memory, and gives it back by the strategy that it was made with.
class Buffer {
 public:
  Buffer() = default;

  /// A buffer on its own. `lazy`, `deferred` and `pool` hold on to what is released, so they are refused here: take
  /// such buffers from a MemoryResource. Throws std::bad_alloc when memory runs out.
  explicit Buffer(std::size_t size, const MemoryOptions& options = {});

  Buffer(Buffer&& other) noexcept : supply_(std::move(other.supply_)), bytes_(std::exchange(other.bytes_, {})) {}
  Buffer& operator=(Buffer other) noexcept {
    std::swap(supply_, other.supply_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }

  /// Releases. If the strategy fails the memory goes back directly, and MemoryResource::drain() reports it.
  ~Buffer();

  /// Releases now and leaves the buffer empty. If the strategy fails the memory goes back directly, and this throws.
  void release();

  std::span<std::byte> bytes() const noexcept { return bytes_; }
  std::byte* data() const noexcept { return bytes_.data(); }
  std::size_t size() const noexcept { return bytes_.size(); }

 private:
  friend class MemoryResource;
  Buffer(std::shared_ptr<detail::Supply> supply, std::size_t size, std::size_t alignment);

  std::shared_ptr<detail::Supply> supply_;
  std::span<std::byte> bytes_;
};

}  // namespace vmcost
