// The functions that `vmcost watch` stands in front of. Each passes its arguments, result and errno on untouched.
//
// `delete` is not among them, since only the loader knows which one belongs to a caller's `new`. It shows as the `free`
// that it ends in, or as the allocator's own `madvise` or `munmap`.
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <threads.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <cstdlib>

#include "preload/block_size.hpp"
#include "preload/changes.hpp"
#include "preload/fallbacks.hpp"
#include "preload/next.hpp"
#include "preload/watch/attachment.hpp"
#include "preload/watch/bystander.hpp"
#include "preload/watch/stack.hpp"
#include "preload/watch/timing.hpp"

namespace vmcost::watch {
namespace {

using preload::BlockSize;
using preload::Next;
using std::size_t;

/// Every C library that this loads under has these functions, and looking one up calls none of them.
template <class Result, class... Arguments>
Result absent(Arguments... /*arguments*/) noexcept {
  errno = ENOSYS;
  return -1;
}

using Free = Next<"free", preload::leak>;
using Realloc = Next<"realloc", preload::refuse_realloc>;
using Trim = Next<"malloc_trim", absent<int, size_t>>;
using Mmap = Next<"mmap", preload::raw_mmap>;
using Munmap = Next<"munmap", preload::raw_munmap>;
using Mremap = Next<"mremap", preload::raw_mremap>;
using Mprotect = Next<"mprotect", preload::raw_mprotect>;
using Madvise = Next<"madvise", preload::raw_madvise>;
using Mlock = Next<"mlock", absent<int, const void*, size_t>>;
using Mlock2 = Next<"mlock2", absent<int, const void*, size_t, unsigned>>;
using Munlock = Next<"munlock", absent<int, const void*, size_t>>;
using Mlockall = Next<"mlockall", absent<int, int>>;
using Munlockall = Next<"munlockall", absent<int>>;
using Fork = Next<"fork", absent<pid_t>>;
using CreateC11Thread = Next<"thrd_create", absent<int, thrd_t*, thrd_start_t, void*>>;

/// Another library's constructor may run first, and start a thread or install a filter, so whichever comes first
/// prepares. The process has one thread until then.
[[gnu::constructor]] void prepare() {
  static constinit bool is_prepared = false;
  if (!is_prepared) {
    is_prepared = true;
    const int error = errno;
    preload::resolve<Free, Realloc, Trim, Mmap, Munmap, Mremap, Mprotect, Madvise, Mlock, Mlock2, Munlock, Mlockall,
                     Munlockall, Fork, CreateThread, CreateC11Thread, BlockSize>();
    if (attach()) {
      note_program();
      prepare_bystander();
    }
    errno = error;
  }
}

[[gnu::destructor]] void on_unload() { let_bystander_catch_up(std::chrono::milliseconds(50)); }

/// An allocator's own thread is nobody to hold up, and may be started with the allocator's locks held.
void expect_thread(void* body) {
  prepare();
  if (!in_timed_call && !is_allocators(body)) {
    start_bystander();
  }
}

/// Without the flags that glibc keeps in the lowest bits.
size_t size_of(void* block) { return block != nullptr ? BlockSize::roughly(block) & ~size_t{7} : 0; }

/// For a call that works on the whole process.
template <class Call>
int timed_whole(const char* name, Call call) {
  Timer timer;
  const int result = call();
  if (timer.stop()) {
    timer.record_as(name, resident_bytes());
  }
  return result;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones.
extern "C" {

VMCOST_INTERPOSE void free(void* block) noexcept {
  timed_by_size("free", size_of(block), [=] { return (Free::call(block), true); });
}

VMCOST_INTERPOSE void* realloc(void* block, size_t size) noexcept {
  return timed_by_size("realloc", std::max(size_of(block), size), [=] { return Realloc::call(block, size); });
}

VMCOST_INTERPOSE int malloc_trim(size_t pad) noexcept {
  Timer timer;
  const std::uint64_t before = timer.is_timing() ? resident_bytes() : 0;
  const int result = Trim::call(pad);
  if (timer.stop()) {
    const std::uint64_t after = resident_bytes();
    const bool known = std::max(before, after) != SlowCall::unknown_bytes;
    timer.record_as("malloc_trim", known ? before - std::min(before, after) : SlowCall::unknown_bytes);
  }
  return result;
}

VMCOST_INTERPOSE void* mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) noexcept {
  return timed("mmap", size, [=] { return Mmap::call(address, size, protection, flags, file, offset); });
}

[[gnu::alias("mmap")]] VMCOST_INTERPOSE void* mmap64(void* address, size_t size, int protection, int flags, int file,
                                                     off64_t offset) noexcept;

VMCOST_INTERPOSE int munmap(void* address, size_t size) noexcept {
  return timed("munmap", size, [=] { return Munmap::call(address, size); });
}

VMCOST_INTERPOSE void* mremap(void* address, size_t size, size_t new_size, int flags, ...) noexcept {
  va_list rest;
  va_start(rest, flags);
  void* const new_address = (flags & (MREMAP_FIXED | MREMAP_DONTUNMAP)) != 0 ? va_arg(rest, void*) : nullptr;
  va_end(rest);
  return timed("mremap", std::max(size, new_size),
               [=] { return Mremap::call(address, size, new_size, flags, new_address); });
}

VMCOST_INTERPOSE int mprotect(void* address, size_t size, int protection) noexcept {
  return timed("mprotect", size, [=] { return Mprotect::call(address, size, protection); });
}

VMCOST_INTERPOSE int madvise(void* address, size_t size, int advice) noexcept {
  return timed("madvise", size, [=] { return Madvise::call(address, size, advice); });
}

VMCOST_INTERPOSE int mlock(const void* address, size_t size) noexcept {
  return timed("mlock", size, [=] { return Mlock::call(address, size); });
}

VMCOST_INTERPOSE int mlock2(const void* address, size_t size, unsigned flags) noexcept {
  return timed("mlock2", size, [=] { return Mlock2::call(address, size, flags); });
}

VMCOST_INTERPOSE int munlock(const void* address, size_t size) noexcept {
  return timed("munlock", size, [=] { return Munlock::call(address, size); });
}

VMCOST_INTERPOSE int mlockall(int flags) noexcept {
  return timed_whole("mlockall", [=] { return Mlockall::call(flags); });
}

VMCOST_INTERPOSE int munlockall() noexcept { return timed_whole("munlockall", Munlockall::call); }

VMCOST_INTERPOSE pid_t fork() noexcept {
  Timer timer;
  const pid_t child = Fork::call();
  if (child != 0 && timer.stop()) {
    timer.record_as("fork", resident_bytes());
  }
  return child;
}

VMCOST_INTERPOSE int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                                    void* argument) noexcept {
  expect_thread(reinterpret_cast<void*>(body));
  return CreateThread::call(thread, attributes, body, argument);
}

VMCOST_INTERPOSE int thrd_create(thrd_t* thread, thrd_start_t body, void* argument) {
  expect_thread(reinterpret_cast<void*>(body));
  return CreateC11Thread::call(thread, body, argument);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace vmcost::watch

void vmcost::preload::before_change(Change change) noexcept {
  watch::prepare();
  if (change == Change::sandbox || (change == Change::privileges && watch::is_watched() && watch::is_main_thread())) {
    watch::pause_bystander();
  }
  watch::own_filters += change == Change::sandbox ? 1 : 0;
}

void vmcost::preload::after_change(Change change, bool succeeded) noexcept {
  if (change == Change::sandbox && !succeeded) {
    --watch::own_filters;
  } else if (change == Change::sandbox && watch::record != nullptr) {
    watch::record->met_sandbox = true;
  }
  watch::resume_bystander();
}
