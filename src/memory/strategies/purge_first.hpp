#pragma once

#include "memory/strategies/releaser.hpp"

namespace vmcost::detail {

/// munmap frees pages while it holds the mmap lock. MADV_DONTNEED frees them without it (from Linux 6.17; before, it
/// holds it for one slice), which leaves the munmap that follows nothing slow to do.
class PurgeFirst final : public Releaser {
 public:
  explicit PurgeFirst(const MemoryOptions& options);

  /// Frees the whole pages inside the block. Doing it twice is harmless.
  void purge(const Block& block) const;
  void release(Block block) override;

  /// For a block that nobody is waiting to hear about: what cannot be purged is released directly.
  void discard(Block block) const noexcept;

 private:
  std::size_t slice_bytes_;
};

}  // namespace vmcost::detail
