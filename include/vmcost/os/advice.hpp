#pragma once

#include <cstddef>
#include <span>

namespace vmcost {

enum class Advice {
  dont_need,       ///< MADV_DONTNEED: free the pages now; they read as zero afterwards.
  free,            ///< MADV_FREE (Linux 4.5): the kernel may take the pages, unless they are written first.
  huge_pages,      ///< MADV_HUGEPAGE
  no_huge_pages,   ///< MADV_NOHUGEPAGE
  populate_read,   ///< MADV_POPULATE_READ (Linux 5.14): as a load from every page.
  populate_write,  ///< MADV_POPULATE_WRITE (Linux 5.14): as a store to every page, with the contents kept.
};

/// One madvise call on the whole pages inside `bytes`, or none if there are none. Throws Unavailable where the
/// kernel does not know the advice or refuses it for these pages, as it does for locked ones.
void advise(std::span<std::byte> bytes, Advice advice);

/// Throws Unavailable unless the kernel knows this advice. It is asked about an empty range, which is cheap.
void require(Advice advice);

}  // namespace vmcost
