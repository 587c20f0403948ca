#pragma once

#include <optional>
#include <string>

#include "os/system_files.hpp"

namespace vmcost::detail {

/// `always`, `madvise` or `never`, as it holds for this process.
std::optional<std::string> huge_page_mode(const SystemFiles& files = SystemFiles());

/// Why MADV_HUGEPAGE would give this process no huge pages. The call itself succeeds even when they are off.
std::optional<std::string> why_no_huge_pages(const SystemFiles& files = SystemFiles());

/// Keeps the whole process from getting new huge pages, until it is destroyed.
class NoHugePages {
 public:
  /// Throws Unavailable if that is refused where memory gets huge pages unasked.
  NoHugePages();
  NoHugePages(const NoHugePages&) = delete;
  NoHugePages& operator=(const NoHugePages&) = delete;
  ~NoHugePages();

 private:
  int before_;
};

/// `bytes`, rounded up so that a range cut at its multiples has no cut inside a huge page.
std::size_t huge_page_multiple(std::size_t bytes);

}  // namespace vmcost::detail
