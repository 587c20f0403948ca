// Where memory comes from, how it is backed and how it goes back.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "vmcost/memory/pace.hpp"
#include "vmcost/memory/pretouch.hpp"
#include "vmcost/names.hpp"

namespace vmcost {

enum class Source { heap, mmap };

constexpr auto names(Source /*tag*/) {
  return std::to_array<Named<Source>>({
      {Source::heap, "heap", "malloc and free, of whichever allocator the process runs on"},
      {Source::mmap, "mmap", "a private anonymous mapping of its own"},
  });
}

/// Advice outlasts a heap block and splits the allocator's mappings, so `small` and `huge` suit large blocks only.
/// It can also make jemalloc's own purge span two mappings, and so take the mmap lock; `purge_first` avoids that.
enum class Pages { system, small, huge };

constexpr auto names(Pages /*tag*/) {
  return std::to_array<Named<Pages>>({
      {Pages::system, "system", "no advice: whatever the system and the allocator give"},
      {Pages::small, "small", "MADV_NOHUGEPAGE"},
      {Pages::huge, "huge", "aligned, with MADV_HUGEPAGE"},
  });
}

/// `purge_first` and `deferred` simply free a heap block that the allocator would keep for reuse.
enum class Strategy { direct, sliced_unmap, purge_first, lazy, deferred, pool };

constexpr auto names(Strategy /*tag*/) {
  return std::to_array<Named<Strategy>>({
      {Strategy::direct, "direct", "one free or munmap"},
      {Strategy::sliced_unmap, "sliced_unmap", "munmap in slices; needs the mmap source"},
      {Strategy::purge_first, "purge_first", "MADV_DONTNEED in slices, then free or munmap"},
      {Strategy::lazy, "lazy", "MADV_FREE, then a bounded cache for reuse"},
      {Strategy::deferred, "deferred", "a background thread purges and releases"},
      {Strategy::pool, "pool", "a bounded cache for reuse that keeps the pages backed"},
  });
}

struct MemoryOptions {
  Source source = Source::heap;
  Pages pages = Pages::system;
  Strategy strategy = Strategy::purge_first;

  Pretouch pretouch = Pretouch::none;
  unsigned pretouch_threads = 1;

  /// The most that one call purges or unmaps, rounded up to whole huge pages. A paced purge makes smaller calls.
  std::size_t slice_bytes = std::size_t{16} << 20;

  /// The most that `lazy` and `pool` cache, and that `deferred` lets wait. A larger block is never cached, and is
  /// deferred only when nothing else is pending. What cannot wait is released by its caller.
  std::size_t limit_bytes = std::size_t{1} << 30;

  /// Where `deferred` runs its thread. Empty for the CPUs of the main thread and of the one that releases.
  std::vector<int> reclaimer_cpus = {};

  /// As a std::pmr::memory_resource, hand smaller requests to the upstream resource.
  std::size_t upstream_below_bytes = std::size_t{128} << 10;
  /// For every strategy that purges: `purge_first`, `deferred`, `lazy` and what `pool` evicts.
  Pace pace = Pace::automatic;
};

/// Throws std::invalid_argument for a combination that could work on no machine.
void validate(const MemoryOptions& options);

}  // namespace vmcost
