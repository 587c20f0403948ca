// Stacks as addresses in files. The command turns them into names.
#pragma once

#include "preload/watch/record.hpp"

namespace vmcost::watch {

/// Enters this process's program in the record. Call it once attached.
void note_program() noexcept;

/// Whether `code` belongs to the library that defines `malloc`.
bool is_allocators(void* code) noexcept;

/// Fills in the allocator, and the stack of whoever called into this library. It takes no lock and allocates nothing,
/// so it is safe inside an allocator.
void capture_stack(SlowCall& call) noexcept;

}  // namespace vmcost::watch
