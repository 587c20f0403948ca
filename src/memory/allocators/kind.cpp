#include "memory/allocators/kind.hpp"

namespace vmcost::detail {

const std::vector<AllocatorKind>& allocator_kinds() {
  static const std::vector<AllocatorKind> kinds{glibc_kind(), jemalloc_kind(), mimalloc_kind(), tcmalloc_kind()};
  return kinds;
}

}  // namespace vmcost::detail
