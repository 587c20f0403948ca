#include "preload/release/release.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <span>

#include "os/address_space.hpp"
#include "os/guest_thread.hpp"
#include "os/slices.hpp"
#include "preload/block_size.hpp"
#include "preload/release/annex.hpp"
#include "preload/release/calls.hpp"
#include "preload/release/environment.hpp"
#include "preload/release/purger.hpp"
#include "preload/release/steps.hpp"
#include "preload/release/visit.hpp"

namespace vmcost::preload {
namespace {

using Bytes = std::span<std::byte>;

// Another library's constructor may have started threads before start() runs. `is_started` publishes all that it wrote.
constinit std::atomic<bool> is_started = false;
constinit Status in_force;
constinit Segment loader;
constinit std::atomic<std::uint64_t> blocks_released = 0;
constinit std::atomic<std::uint64_t> bytes_released = 0;
constinit thread_local Hindrance latest_hindrance = Hindrance::none;

/// A thread that already has its next block will fill it with no request that would work anything off. Our thread keeps
/// ahead of one such, but not of several.
bool is_about_to_fill() {
  const auto page = static_cast<std::size_t>(getpagesize());
  unsigned char state = 0;
  return in_latest_block != nullptr &&
         mincore(in_latest_block - (detail::address_of(in_latest_block) % page), 1, &state) == 0 && (state & 1U) == 0;
}

Hindrance hindrance_to_waiting(std::size_t size) {
  if (!purger::is_open() || !detail::is_fit_to_start_thread()) {
    return Hindrance::unfit_caller;
  }
  if (is_lone_child()) {
    return Hindrance::one_thread;
  }
  if (purger::pending_bytes() != 0 && is_about_to_fill()) {
    return Hindrance::about_to_fill;
  }
  return purger::can_afford(size) ? Hindrance::none : Hindrance::short_of_memory;
}

/// False if the memory is still the caller's.
bool enqueue(Bytes bytes, Source source) {
  if (const bool alone = is_about_to_fill(); !purger::push(bytes, source, alone)) {
    latest_hindrance = alone ? Hindrance::about_to_fill : Hindrance::short_of_memory;
    return false;
  }
  if (is_in_free) {
    has_queued_in_free = true;
  } else if (!purger::wake()) {
    latest_hindrance = Hindrance::unfit_caller;
  }
  return true;
}

/// The range must be free, or empty, when the call returns. So its pages wait elsewhere. Returns those that do not.
Bytes enqueue_moved(Bytes pages) {
  // is_movable() does not see the last page, so that one stays.
  const Bytes body = pages.first(pages.size() - static_cast<std::size_t>(getpagesize()));
  const Bytes target = !body.empty() && is_movable(pages) ? map_in_annex(body.size(), PROT_NONE, body.data()) : Bytes();
  const std::size_t moved = target.empty() ? 0 : body.size() - move_pages(body, target.data()).size();
  if (moved < body.size()) {
    latest_hindrance = Hindrance::not_movable;
  }
  if (!target.empty() && (moved == 0 || !enqueue(target, Source::mmap))) {
    purge(target);
    Munmap::call(target.data(), target.size());
  }
  return pages.subspan(moved);
}

/// Empties the whole pages in `bytes`. `hand_over` is offered those that may wait, and returns what it leaves.
template <class HandOver>
void empty(Bytes bytes, bool may_wait, HandOver hand_over) {
  ++blocks_released;
  bytes_released += bytes.size();
  if (detail::address_of(in_latest_block) - detail::address_of(bytes.data()) < bytes.size()) {
    in_latest_block = nullptr;
  }
  Bytes rest = pages_in(bytes);
  if (in_force.settings.strategy == Strategy::deferred && !may_wait) {
    latest_hindrance = Hindrance::not_in_free;
  } else if (in_force.settings.strategy == Strategy::deferred) {
    // The caller first works for about as long as handing over takes, so a quick release never pays for a thread.
    rest = purge_while_quick(rest);
    latest_hindrance = rest.empty() ? Hindrance::none : hindrance_to_waiting(rest.size());
    if (!rest.empty() && latest_hindrance == Hindrance::none) {
      rest = hand_over(rest);
    }
  }
  if (!rest.empty()) {
    purge(rest);
  }
}

bool may_release(const Visit& visit) {
  if (Inside::depth == 1) {
    latest_hindrance = visit.hindrance();
  }
  return is_started && visit.is_welcome();
}

Bytes bytes_of(void* block) { return {static_cast<std::byte*>(block), BlockSize::usable(block)}; }

bool glibc_will_unmap(void* block) {
  const bool will = BlockSize::is_own_mapping(block);
  latest_hindrance = will ? Hindrance::none : Hindrance::kept_by_allocator;
  return will;
}

/// It calls no allocator, so any interposed call may use it.
void finish_pending() {
  purger::work_off(SIZE_MAX);
  purger::wait();
}

void end_thread() {
  purger::pause();
  purger::resume();
}

/// False if the library holds nothing or must stand aside. Otherwise it is what `give_back` says.
template <class GiveBack>
bool make_room(GiveBack give_back) {
  if (!purger::was_used()) {
    return false;
  }
  const Visit visit;
  return visit.is_welcome() && purger::is_open() && give_back();
}

/// Whether the program, or a library that was loaded before this one, defines `symbol`.
bool is_defined_in_front(const char* symbol) {
  void* const first = dlsym(RTLD_DEFAULT, symbol);
  if (file_of(first) == file_of(reinterpret_cast<void*>(&is_defined_in_front))) {
    return false;
  }
  // A program that is not position-independent has a stub for each function whose address it takes.
  Dl_info file{};
  void* entry = nullptr;
  return dladdr1(first, &file, &entry, RTLD_DL_SYMENT) == 0 || entry == nullptr ||
         static_cast<ElfW(Sym)*>(entry)->st_shndx != SHN_UNDEF;
}

/// Until this has run, every release passes.
[[gnu::constructor(101)]] void start() {
  if (is_started) {
    return;
  }
  const Inside inside;
  find_next_calls();
  BlockSize::resolve();
  loader = segment_of(find_next("__tls_get_addr"));
  in_force = {.settings = read_environment(), .handles_heap = !is_defined_in_front("malloc")};
  // The program's own allocator may lock itself for a fork before our thread has been joined.
  if (in_force.settings.strategy == Strategy::deferred && in_force.handles_heap) {
    purger::open(in_force.settings.limit_bytes);
    follow_process();
  }
  is_started = true;
  large_from = in_force.settings.above_bytes;
  glibc_large_from = BlockSize::is_glibcs() ? in_force.settings.above_bytes : 0;
}

}  // namespace

void finish_free() noexcept {
  has_queued_in_free = false;
  if (const Visit visit; visit.is_welcome() && !purger::wake()) {
    latest_hindrance = Hindrance::unfit_caller;
  }
}

bool is_loaders(const void* code) noexcept { return is_started && loader.holds(code); }

void free_large(void* block) noexcept {
  bool is_queued = false;
  if (const Visit visit; may_release(visit) && glibc_will_unmap(block)) {
    const Bytes bytes = bytes_of(block);
    empty(bytes, true, [&](Bytes rest) { return (is_queued = enqueue(bytes, Source::heap)) ? Bytes() : rest; });
  }
  if (!is_queued) {
    Free::call(block);
  }
}

// A call that the kernel will refuse must find the contents as they were. And a hole could be filled by another thread
// at any moment.
void before_giving_back(void* address, std::size_t size) noexcept {
  const Bytes bytes{static_cast<std::byte*>(address), size};
  if (const Visit visit; may_release(visit) && detail::is_mapped(bytes)) {
    empty(bytes, is_in_free, enqueue_moved);
  }
}

void before_glibc_shrinks(void* block, std::size_t size) noexcept {
  if (const Visit visit; may_release(visit) && glibc_will_unmap(block)) {
    empty(bytes_of(block).subspan(size), true, enqueue_moved);
  }
}

void before_request(std::size_t size) noexcept {
  if (purger::pending_bytes() != 0) {
    if (const Visit visit; visit.is_welcome() && purger::is_open()) {
      purger::work_off(size);
    }
  }
}

// Nothing is queued under a limit, but the limit may have come later. Without one, the failure is not our doing.
bool make_room_for_mapping() noexcept {
  return make_room([] {
    const bool is_limited = purger::are_mappings_limited();
    if (is_limited) {
      finish_pending();
    }
    return is_limited;
  });
}

bool make_room_for_thread() noexcept {
  return make_room([] {
    end_thread();
    return true;
  });
}

void make_way(const void* address, std::size_t size) noexcept {
  if (purger::was_used() && overlaps_annex(address, size)) {
    make_room([&] {
      finish_pending();
      if (purger::has_stack_in(address, size)) {
        end_thread();
      }
      return true;
    });
  }
}

void answer(Request& request) noexcept {
  // A library whose constructor runs before this one's may ask.
  start();
  if (request.drain) {
    if (const Visit visit; visit.is_welcome() && purger::is_open()) {
      purger::wait();
    }
  }
  request.answer = in_force;
  request.answer.blocks = blocks_released;
  request.answer.bytes = bytes_released;
  request.answer.pending_bytes = purger::pending_bytes();
  request.answer.hindrance = latest_hindrance;
}

}  // namespace vmcost::preload
