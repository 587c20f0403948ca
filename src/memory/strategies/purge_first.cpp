#include "memory/strategies/purge_first.hpp"

#include "os/align.hpp"
#include "os/huge_pages.hpp"
#include "vmcost/os/advice.hpp"

namespace vmcost::detail {

PurgeFirst::PurgeFirst(const MemoryOptions& options) : slice_bytes_(huge_page_multiple(options.slice_bytes)) {
  require(Advice::dont_need);
}

void PurgeFirst::purge(const Block& block) const {
  const Slices slices(block.bytes(), slice_bytes_);
  for (std::size_t i = 0; i < slices.count(); ++i) {
    advise(slices[i], Advice::dont_need);
  }
}

void PurgeFirst::release(Block block) {
  purge(block);
  block.release();
}

void PurgeFirst::discard(Block block) const noexcept {
  try {
    purge(block);
  } catch (const std::exception&) {
    return;
  }
}

std::unique_ptr<Releaser> make_purge_first(const MemoryOptions& options) {
  return std::make_unique<PurgeFirst>(options);
}

}  // namespace vmcost::detail
