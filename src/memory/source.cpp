#include "memory/source.hpp"

#include <algorithm>
#include <cstdlib>

#include "os/check.hpp"
#include "os/huge_pages.hpp"
#include "vmcost/error.hpp"
#include "vmcost/os/pages.hpp"

namespace vmcost::detail {
namespace {

Block from_heap(std::size_t size, std::size_t alignment) {
  void* address = nullptr;
  if (alignment <= alignof(std::max_align_t) && size >= alignment) {
    address = std::malloc(size);
  } else if (posix_memalign(&address, std::max(alignment, sizeof(void*)), size) != 0) {
    address = nullptr;
  }
  if (address == nullptr) {
    throw std::bad_alloc();
  }
  return {{static_cast<std::byte*>(address), size}, Source::heap};
}

/// A kernel without huge pages rejects the advice against them, and needs none.
bool needs_advice_for_small_pages() {
  try {
    require(Advice::no_huge_pages);
    return true;
  } catch (const Unavailable&) {
    if (huge_page_mode() == "always") {
      throw;
    }
    return false;
  }
}

}  // namespace

BlockSource::BlockSource(const MemoryOptions& options)
    : source_(options.source), populate_(options.pretouch == Pretouch::map_populate) {
  if (options.pages == Pages::huge) {
    if (const auto reason = why_no_huge_pages()) {
      throw_unavailable(EOPNOTSUPP, *reason);
    }
    require(Advice::huge_pages);
    advice_ = Advice::huge_pages;
    alignment_ = huge_page_multiple(1);
  } else if (options.pages == Pages::small) {
    if (populate_ && huge_page_mode() == "always") {
      throw_unavailable(EOPNOTSUPP, "MAP_POPULATE gives huge pages while transparent huge pages are set to 'always'");
    }
    advice_ = needs_advice_for_small_pages() ? std::optional(Advice::no_huge_pages) : std::nullopt;
  }
}

Block BlockSource::allocate(std::size_t size, std::size_t alignment) const {
  alignment = std::max(alignment, alignment_);
  Block block = source_ == Source::heap
                    ? from_heap(size, alignment)
                    : Block(Mapping(size, {alignment, populate_}).detach().first(size), Source::mmap);
  if (advice_) {
    advise(block.bytes(), *advice_);
  }
  return block;
}

}  // namespace vmcost::detail
