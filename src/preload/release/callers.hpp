// Tells the program's own calls from those in which no thread may be started.
#pragma once

namespace vmcost::preload {

/// Call it once, from the library's constructor.
void find_callers() noexcept;

/// Starting or joining a thread calls the allocator and takes the loader's locks. This is false if either is among
/// this thread's callers, and in a signal handler, which may have interrupted them.
bool may_call_allocator() noexcept;

/// Whether the program, or a library that was loaded before this one, defines `symbol`.
bool is_defined_in_front(const char* symbol) noexcept;

}  // namespace vmcost::preload
