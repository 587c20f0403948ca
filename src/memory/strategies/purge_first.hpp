#pragma once

#include "memory/strategies/releaser.hpp"

namespace vmcost::detail {

/// munmap frees pages while it holds the mmap lock. A purge frees them without that lock, or else in paced turns, and
/// leaves the munmap that follows nothing slow to do.
class PurgeFirst final : public Releaser {
 public:
  explicit PurgeFirst(const MemoryOptions& options);

  std::size_t slice_bytes() const { return slice_bytes_; }

  /// Frees the whole pages inside `bytes`, which are a Block's or a part of them.
  void purge(std::span<std::byte> bytes, bool adopted) const;
  /// As purge(), but the kernel takes the pages only when it needs them.
  void purge_lazily(const Block& block) const;
  void release(Block block) override;
  /// For a block that nobody is waiting to hear about: what cannot be purged is released directly.
  void discard(Block block) const noexcept;

 private:
  int advise(std::span<std::byte> bytes, int advice) const noexcept;

  std::size_t slice_bytes_;
  Pace pace_;
};

}  // namespace vmcost::detail
