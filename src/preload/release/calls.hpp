// The next definitions of the calls that the library stands in front of.
#pragma once

#include <pthread.h>

#include <cerrno>
#include <cstddef>

#include "preload/fallbacks.hpp"
#include "preload/next.hpp"

namespace vmcost::preload {

template <class... Arguments>
void* no_memory(Arguments... /*arguments*/) noexcept {
  errno = ENOMEM;
  return nullptr;
}

template <int error, class... Arguments>
int fail_with(Arguments... /*arguments*/) noexcept {
  return error;
}

inline std::size_t unknown_size(void* /*block*/) noexcept { return 0; }

using Malloc = Next<"malloc", no_memory<std::size_t>>;
using Calloc = Next<"calloc", no_memory<std::size_t, std::size_t>>;
using AlignedAlloc = Next<"aligned_alloc", no_memory<std::size_t, std::size_t>>;
using Memalign = Next<"memalign", no_memory<std::size_t, std::size_t>>;
using PosixMemalign = Next<"posix_memalign", fail_with<ENOMEM, void**, std::size_t, std::size_t>>;
using Valloc = Next<"valloc", no_memory<std::size_t>>;
using UsableSize = Next<"malloc_usable_size", unknown_size>;
using Realloc = Next<"realloc", refuse_realloc>;
using Free = Next<"free", leak>;
using Mmap = Next<"mmap", raw_mmap>;
using Mremap = Next<"mremap", raw_mremap>;
using Munmap = Next<"munmap", raw_munmap>;
using Madvise = Next<"madvise", raw_madvise>;
using Mprotect = Next<"mprotect", raw_mprotect>;
using CreateThread =
    Next<"pthread_create", fail_with<EAGAIN, pthread_t*, const pthread_attr_t*, void* (*)(void*), void*>>;

inline void find_next_calls() noexcept {
  resolve<Free, Malloc, Calloc, AlignedAlloc, Memalign, PosixMemalign, Valloc, UsableSize, Realloc, Mmap, Mremap,
          Munmap, Madvise, Mprotect, CreateThread>();
}

}  // namespace vmcost::preload
