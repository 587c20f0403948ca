// The process's one queue of pending memory. Call these inside a Visit.
#pragma once

#include <cstddef>
#include <span>

#include "memory/release_queue.hpp"

namespace vmcost::preload::purger {

/// Call it once, from the library's constructor, if memory is to wait at all.
void open(std::size_t limit_bytes) noexcept;

/// False if the queue was never opened, and in the child of `vfork` or of a raw `clone`, which has not its thread.
bool is_open() noexcept;

/// Whether the limit and the memory that is left allow this much more to wait.
bool can_afford(std::size_t bytes) noexcept;
bool are_mappings_limited() noexcept;

/// Whether the thread's stack, which only pause() gives back, lies in this range.
bool has_stack_in(const void* address, std::size_t size) noexcept;

/// Queues a block of glibc's that has a mapping of its own, or a mapping in the annex. wake() must follow.
/// If it must be `alone`, it is refused while anything else waits.
bool push(std::span<std::byte> bytes, Source source, bool alone) noexcept;

/// Has the thread work on what was pushed. Where it cannot, the caller does, and this returns false.
/// It may call the allocator.
bool wake() noexcept;

void work_off(std::size_t bytes) noexcept;
void wait() noexcept;

/// Gives back all that the library holds. Until resume(), nothing is queued. It may call the allocator.
void pause() noexcept;
void resume() noexcept;
void resume_in_child() noexcept;

// These two need no Visit.
std::size_t pending_bytes() noexcept;
bool was_used() noexcept;

}  // namespace vmcost::preload::purger
