#pragma once

#include <memory>

#include "memory/first_error.hpp"
#include "memory/source.hpp"
#include "memory/strategies/releaser.hpp"

namespace vmcost::detail {

/// Joins a source, a pretouch method and a release strategy. A MemoryResource shares one with its Buffers.
class Supply {
 public:
  explicit Supply(MemoryOptions options);

  std::span<std::byte> acquire(std::size_t size, std::size_t alignment);
  void release(std::span<std::byte> bytes);
  /// Keeps a failure for drain().
  void release_quietly(std::span<std::byte> bytes) noexcept;
  void drain();

  const MemoryOptions& options() const noexcept { return options_; }
  Releaser& releaser() const noexcept { return *releaser_; }

 private:
  MemoryOptions options_;
  BlockSource source_;
  std::unique_ptr<Releaser> releaser_;
  FirstError errors_;
};

}  // namespace vmcost::detail
