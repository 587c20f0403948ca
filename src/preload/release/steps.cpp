#include "preload/release/steps.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "os/address_space.hpp"
#include "os/mmap_lock.hpp"
#include "os/pacing.hpp"
#include "os/slices.hpp"
#include "preload/release/calls.hpp"

namespace vmcost::preload {
namespace {

/// Steps double while they are brief, so an empty terabyte takes twenty. `step` returns whether to go on. The pages
/// that are left come back, with those of a step that said no.
template <class Step>
std::span<std::byte> in_steps(std::span<std::byte> pages, std::size_t least, bool takes_lock, Step step) {
  for (std::size_t size = least; !pages.empty();) {
    const auto piece = pages.first(std::min(pages.size(), size - (detail::address_of(pages.data()) % least)));
    if (takes_lock) {
      detail::await_turn();
    }
    const std::chrono::nanoseconds begin = detail::monotonic_now();
    if (!step(piece)) {
      break;
    }
    const std::chrono::nanoseconds end = detail::monotonic_now();
    const bool was_brief = takes_lock ? detail::record_hold(begin, end) : end - begin < detail::brief_call;
    size = was_brief ? std::max(2 * piece.size() / least * least, least) : least;
    pages = pages.subspan(piece.size());
  }
  return pages;
}

}  // namespace

std::span<std::byte> pages_in(std::span<std::byte> bytes) noexcept {
  const auto page = static_cast<std::size_t>(getpagesize());
  const std::size_t lead = std::min(-detail::address_of(bytes.data()) % page, bytes.size());
  return bytes.subspan(lead, (bytes.size() - lead) / page * page);
}

std::span<std::byte> purge(std::span<std::byte> pages, std::chrono::nanoseconds time) noexcept {
  const bool takes_lock = detail::known_purge_lock().taken || detail::spans_mappings(pages);
  const std::chrono::nanoseconds deadline = detail::monotonic_now() + time;
  bool failed = false;
  const auto rest = in_steps(pages, detail::page_table_span(), takes_lock, [&](std::span<std::byte> piece) {
    return detail::monotonic_now() < deadline && !(failed = Madvise::call(piece.data(), piece.size(), MADV_DONTNEED) != 0);
  });
  return failed ? std::span<std::byte>() : rest;
}

// MADV_FREE refuses every other kind of memory.
bool is_movable(std::span<std::byte> pages) noexcept {
  return !detail::spans_mappings(pages) &&
         Madvise::call(pages.data(), static_cast<std::size_t>(getpagesize()), MADV_FREE) == 0;
}

std::span<std::byte> move_pages(std::span<std::byte> pages, std::byte* target) noexcept {
  return in_steps(pages, 8 * detail::page_table_span(), true, [&](std::span<std::byte> piece) {
    return Mremap::call(piece.data(), piece.size(), piece.size(), MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP,
                        target + (piece.data() - pages.data())) != MAP_FAILED;
  });
}

}  // namespace vmcost::preload
