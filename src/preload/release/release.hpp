// What the interposed calls do before they are passed on. Four rules decide it:
//
// 1. Only memory that is on its way to the kernel is touched. The allocator decides that, so the library acts on its
//    `munmap` and `madvise`. glibc's cannot be interposed, but a block's header says whether `free` will unmap it.
// 2. A request first works off as much pending memory as it asks for, and a thread that made its request before its
//    `free` adds to none. Nothing waits where memory is short.
// 3. The thread exists only while there is work, and whoever needs that work done does it: see release_queue.hpp.
//    Starting it calls the allocator, so only `free` and `realloc` hand it work.
// 4. Where the library cannot be sure, it stands aside. See visit.hpp.
//
// All these functions keep errno.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "preload/release/control.hpp"

namespace vmcost::preload {

/// Smaller requests pass untouched. The thread purges many times faster than they can fault pages in.
inline constexpr std::size_t small_request = std::size_t{256} << 10;

// Relaxed: until the constructor has stored these, every release passes, which is never wrong.
/// A release of this size is large.
inline constinit std::atomic<std::size_t> large_from = SIZE_MAX;
/// The same where the allocator is glibc's, and otherwise 0.
inline constinit std::atomic<std::size_t> glibc_large_from = 0;

/// Set while another allocator than glibc's is inside `free` or `realloc`. No thread can be started there, so what it
/// gives back is only queued, and finish_free() must follow.
inline constinit thread_local bool is_in_free = false;
inline constinit thread_local bool has_queued_in_free = false;
void finish_free() noexcept;

/// A byte in the middle of this thread's latest large block. It may be gone, so it is only ever shown to the kernel.
inline constinit thread_local std::byte* in_latest_block = nullptr;

/// The loader frees thread-local data while it holds a lock that starting a thread needs.
bool is_loaders(const void* code) noexcept;

/// Takes the place of `free` for a large block of glibc's.
void free_large(void* block) noexcept;

/// Each empties the range that the call is about to give back, so that the call itself has nothing slow left to do.
void before_giving_back(void* address, std::size_t size) noexcept;
void before_glibc_shrinks(void* block, std::size_t size) noexcept;

void before_request(std::size_t size) noexcept;

/// After a request has failed, gives back what the library holds if that may have been the cause, and says so.
bool make_room_for_mapping() noexcept;
bool make_room_for_thread() noexcept;

/// For a call that names addresses. If they are the annex's, the library moves out first.
void make_way(const void* address, std::size_t size) noexcept;

void answer(Request& request) noexcept;

}  // namespace vmcost::preload
