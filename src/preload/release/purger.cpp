#include "preload/release/purger.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>

#include "memory/purge.hpp"
#include "os/pacing.hpp"
#include "os/slices.hpp"
#include "preload/release/annex.hpp"
#include "preload/release/calls.hpp"
#include "preload/release/room.hpp"
#include "preload/release/steps.hpp"
#include "preload/release/visit.hpp"

namespace vmcost::preload::purger {
namespace {

using detail::ReleaseQueue;

constinit std::size_t limit = 0;
constinit Room room;
/// A filter that comes later is the program's own, and the library then stands aside.
constinit bool is_unfiltered = false;
constinit std::atomic<pid_t> owner_process = 0;
constinit std::atomic<bool> used = false;
/// In the annex. Whoever may start or has ended the thread has it alone, but two threads can pause at once.
constinit std::atomic<std::byte*> stack = nullptr;
constinit std::size_t stack_size = 0;

class Pending final : public ReleaseQueue::Owner {
 public:
  /// Small, because a request waits for a whole piece, and a piece in a preempted thread's hands adds to the peak.
  std::size_t piece_bytes() const noexcept override { return detail::page_table_span(); }

  void purge(const ReleaseQueue::Job& /*job*/, std::span<std::byte> piece) noexcept override {
    detail::purge_pages(pages_in(piece), {MADV_DONTNEED, piece_bytes(), Pace::automatic});
  }

  /// glibc frees a block that has its own mapping without a lock or an arena, so any thread may do it anywhere.
  void finish(const ReleaseQueue::Job& job) noexcept override {
    if (job.source == Source::heap) {
      Free::call(job.bytes.data());
    } else {
      Munmap::call(job.bytes.data(), job.bytes.size());
    }
  }

  bool uses_allocator() const noexcept override { return false; }

  detail::GuestThread::Plan plan_thread() noexcept override {
    if (stack == nullptr) {
      const std::span<std::byte> mapped = map_in_annex(stack_size, PROT_READ | PROT_WRITE);
      stack = mapped.empty() ? nullptr : mapped.data();
    }
    return {.name = "vmcost-purge",
            .stack = {stack.load(), stack != nullptr ? stack_size : 0},
            .is_known_unfiltered = is_unfiltered,
            .create = CreateThread::call};
  }

  /// For good, since the allocator may release memory as the thread ends.
  void enter_thread() noexcept override { ++Inside::depth; }
};

constinit Pending pending;
constinit ReleaseQueue queue(pending);

}  // namespace

void open(std::size_t limit_bytes) noexcept {
  limit = limit_bytes;
  room = Room::survey();
  is_unfiltered = !detail::has_system_call_filter();
  // The default has room for all the program's thread-local data.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &stack_size);
  pthread_attr_destroy(&attributes);
  owner_process = getpid();
}

bool is_open() noexcept { return getpid() == owner_process; }

bool can_afford(std::size_t bytes) noexcept {
  const std::size_t waiting = queue.pending_bytes();
  return (waiting == 0 || waiting + bytes <= limit) && !are_mappings_limited() && room.holds(waiting + bytes);
}

bool are_mappings_limited() noexcept { return room.are_mappings_limited(); }

bool has_stack_in(const void* address, std::size_t size) noexcept {
  const std::uintptr_t ours = detail::address_of(stack.load());
  const std::uintptr_t theirs = detail::address_of(address);
  return ours != 0 && (ours - theirs < size || theirs - ours < stack_size);
}

bool push(std::span<std::byte> bytes, Source source, bool alone) noexcept {
  used = true;
  return queue.push({bytes, source}, alone ? 0 : limit);
}

bool wake() noexcept { return queue.wake(); }

void work_off(std::size_t bytes) noexcept { queue.work_off(bytes); }

void wait() noexcept { queue.wait(); }

void pause() noexcept {
  queue.pause();
  if (std::byte* const unused = stack.exchange(nullptr)) {
    Munmap::call(unused, stack_size);
  }
}

void resume() noexcept { queue.resume(); }

void resume_in_child() noexcept {
  queue.resume_in_child();
  owner_process = getpid();
}

std::size_t pending_bytes() noexcept { return queue.pending_bytes(); }

bool was_used() noexcept { return used; }

}  // namespace vmcost::preload::purger
