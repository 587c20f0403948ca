#include "preload/release/steps.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "os/address_space.hpp"
#include "os/mmap_lock.hpp"
#include "os/pacing.hpp"
#include "os/slices.hpp"
#include "preload/release/calls.hpp"

namespace vmcost::preload {
namespace {

using std::chrono::nanoseconds;

enum class Until { done, slow };

/// Each step is as large as the last one's pace says would be brief, and at most 16 times as large. So an empty
/// terabyte takes six. Returns the pages that are left, with those of a step that failed.
template <class Step>
std::span<std::byte> in_steps(std::span<std::byte> pages, std::size_t least, bool takes_lock, Until until, Step step) {
  constexpr nanoseconds brief = detail::brief_call;
  nanoseconds spent{};
  for (std::size_t size = least; !pages.empty();) {
    const auto piece = pages.first(std::min(pages.size(), size - (detail::address_of(pages.data()) % least)));
    if (takes_lock) {
      detail::await_turn();
    }
    const nanoseconds begin = detail::monotonic_now();
    if (!step(piece)) {
      break;
    }
    const nanoseconds end = detail::monotonic_now();
    if (takes_lock) {
      detail::record_hold(begin, end);
    }
    pages = pages.subspan(piece.size());
    size = std::max(static_cast<std::size_t>(brief / std::max(end - begin, brief / 16)) * piece.size() / least * least,
                    least);
    if (spent += end - begin; until == Until::slow && spent >= brief) {
      break;
    }
  }
  return pages;
}

std::span<std::byte> purge_until(Until until, std::span<std::byte> pages) {
  const bool takes_lock = detail::known_purge_lock().taken || detail::spans_mappings(pages);
  bool works = true;
  const auto rest = in_steps(pages, detail::page_table_span(), takes_lock, until, [&](std::span<std::byte> piece) {
    return works = Madvise::call(piece.data(), piece.size(), MADV_DONTNEED) == 0;
  });
  return works ? rest : std::span<std::byte>();
}

}  // namespace

std::span<std::byte> pages_in(std::span<std::byte> bytes) noexcept {
  const auto page = static_cast<std::size_t>(getpagesize());
  const std::size_t lead = std::min(-detail::address_of(bytes.data()) % page, bytes.size());
  return bytes.subspan(lead, (bytes.size() - lead) / page * page);
}

void purge(std::span<std::byte> pages) noexcept { purge_until(Until::done, pages); }

std::span<std::byte> purge_while_quick(std::span<std::byte> pages) noexcept { return purge_until(Until::slow, pages); }

// MADV_FREE refuses every other kind of memory.
bool is_movable(std::span<std::byte> pages) noexcept {
  return !detail::spans_mappings(pages) &&
         Madvise::call(pages.data(), static_cast<std::size_t>(getpagesize()), MADV_FREE) == 0;
}

std::span<std::byte> move_pages(std::span<std::byte> pages, std::byte* target) noexcept {
  return in_steps(pages, 8 * detail::page_table_span(), true, Until::done, [&](std::span<std::byte> piece) {
    return Mremap::call(piece.data(), piece.size(), piece.size(), MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP,
                        target + (piece.data() - pages.data())) != MAP_FAILED;
  });
}

}  // namespace vmcost::preload
