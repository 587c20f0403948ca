#pragma once

#include <optional>

#include "memory/block.hpp"
#include "vmcost/memory/options.hpp"
#include "vmcost/os/advice.hpp"

namespace vmcost::detail {

/// Makes new blocks with the source and pages that the options name.
class BlockSource {
 public:
  /// Throws Unavailable where such pages cannot be had.
  explicit BlockSource(const MemoryOptions& options);

  Block allocate(std::size_t size, std::size_t alignment) const;

 private:
  Source source_;
  bool populate_;
  std::size_t alignment_ = 1;
  std::optional<Advice> advice_;
};

}  // namespace vmcost::detail
