#include "memory/strategies/purge_first.hpp"

#include <sys/mman.h>

#include <cerrno>

#include "memory/allocators/kind.hpp"
#include "memory/purge.hpp"
#include "os/check.hpp"
#include "os/huge_pages.hpp"
#include "os/mmap_lock.hpp"
#include "vmcost/os/advice.hpp"
#include "vmcost/os/pages.hpp"

namespace vmcost::detail {
namespace {

void check(int error, std::size_t size, const char* advice) {
  if (error != 0) {
    errno = error;
    throw_errno_or_unavailable("madvise", size, advice);
  }
}

}  // namespace

PurgeFirst::PurgeFirst(const MemoryOptions& options)
    : slice_bytes_(huge_page_multiple(options.slice_bytes)), pace_(options.pace) {
  require(Advice::dont_need);
  find_allocator();
}

void PurgeFirst::purge(std::span<std::byte> bytes, bool adopted) const {
  const int error = advise(bytes, MADV_DONTNEED);
  // Memory that the user made may well be locked or hugetlb, for which this is the answer.
  if (error != EINVAL || !adopted) {
    check(error, bytes.size(), "MADV_DONTNEED");
  }
}

void PurgeFirst::purge_lazily(const Block& block) const {
  check(advise(block.bytes(), MADV_FREE), block.size(), "MADV_FREE");
}

void PurgeFirst::release(Block block) {
  if (block.goes_back_to_kernel()) {
    purge(block.bytes(), block.adopted());
  }
  block.release();
}

void PurgeFirst::discard(Block block) const noexcept { advise(block.bytes(), MADV_DONTNEED); }

int PurgeFirst::advise(std::span<std::byte> bytes, int advice) const noexcept {
  if (pace_ == Pace::automatic && may_have_other_threads()) {
    try_purge_lock();
  }
  return purge_pages(whole_pages(bytes), {advice, slice_bytes_, pace_});
}

std::unique_ptr<Releaser> make_purge_first(const MemoryOptions& options) {
  return std::make_unique<PurgeFirst>(options);
}

}  // namespace vmcost::detail
