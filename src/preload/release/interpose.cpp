// The calls that the library stands in front of. For a small size each is one test and a jump to the next definition.
// `new` and `delete` are not among them: a plug-in may pair its own, and the C++ runtime's call `malloc` and `free`.
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdarg>
#include <cstdint>
#include <cstdlib>

#include "preload/block_size.hpp"
#include "preload/release/calls.hpp"
#include "preload/release/release.hpp"

namespace vmcost::preload {
namespace {

using std::size_t;

bool ran_out(int result) { return result == ENOMEM || (result == -1 && errno == ENOMEM); }
bool ran_out(void* result) { return (result == nullptr || result == MAP_FAILED) && errno == ENOMEM; }

bool is_large(size_t size) { return size >= large_from.load(std::memory_order_relaxed); }

/// Whether a large block has ever begun on a page like this one, so that `free` need not ask another allocator than
/// glibc's for each block's size. A wrong yes costs two nanoseconds. Relaxed: whoever hands a block on publishes it
/// too.
std::atomic<bool>& may_be_large(const void* block) {
  static constinit std::array<std::atomic<bool>, 4096> marks{};
  return marks[(reinterpret_cast<std::uintptr_t>(block) >> 12) % marks.size()];
}

void* block_in(void* result, auto... /*arguments*/) { return result; }
void* block_in(int /*result*/, auto... /*arguments*/) { return nullptr; }
void* block_in(int result, void** block, size_t /*alignment*/, size_t /*size*/) {
  return result == 0 ? *block : nullptr;
}

template <class Call, class... Arguments>
[[gnu::noinline]] auto large_request(size_t size, Arguments... arguments) {
  const int error = errno;
  before_request(size);
  auto result = Call::call(arguments...);
  if (ran_out(result) && make_room_for_mapping()) {
    errno = error;
    result = Call::call(arguments...);
  }
  if (void* const block = block_in(result, arguments...); block != nullptr && block != MAP_FAILED && is_large(size)) {
    in_latest_block = static_cast<std::byte*>(block) + (size / 2);
    may_be_large(block).store(true, std::memory_order_relaxed);
  }
  return result;
}

/// `size` is how much more memory the program may use after the call.
template <class Call, class... Arguments>
[[gnu::always_inline]] inline auto request(size_t size, Arguments... arguments) {
  if (size < small_request) [[likely]] {
    return Call::call(arguments...);
  }
  return large_request<Call>(size, arguments...);
}

size_t if_writable(size_t size, int protection) { return (protection & PROT_WRITE) != 0 ? size : 0; }

/// Surrounds a call in which an allocator other than glibc's may give memory back.
class InFree {
 public:
  InFree() { is_in_free = true; }
  InFree(const InFree&) = delete;
  InFree& operator=(const InFree&) = delete;
  ~InFree() {
    is_in_free = false;
    if (has_queued_in_free) [[unlikely]] {
      finish_free();
    }
  }
};

[[gnu::noinline]] void free_to_other_allocator(void* block) {
  const InFree in_free;
  Free::call(block);
}

[[gnu::noinline]] void* reallocate_in_other_allocator(void* block, size_t size) {
  // A block that outgrows its place may be copied as a whole.
  const bool grows = size >= small_request && (block == nullptr || size > BlockSize::usable(block));
  const InFree in_free;
  return request<Realloc>(grows ? size : 0, block, size);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones.
extern "C" {

VMCOST_INTERPOSE void* malloc(size_t size) noexcept { return request<Malloc>(size, size); }

// A product that overflows is refused by the allocator on either path.
VMCOST_INTERPOSE void* calloc(size_t count, size_t size) noexcept { return request<Calloc>(count * size, count, size); }

VMCOST_INTERPOSE void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return request<AlignedAlloc>(size, alignment, size);
}

VMCOST_INTERPOSE void* memalign(size_t alignment, size_t size) noexcept {
  return request<Memalign>(size, alignment, size);
}

VMCOST_INTERPOSE void* valloc(size_t size) noexcept { return request<Valloc>(size, size); }

VMCOST_INTERPOSE int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
  return request<PosixMemalign>(size, block, alignment, size);
}

VMCOST_INTERPOSE void* realloc(void* block, size_t size) noexcept {
  if (glibc_large_from.load(std::memory_order_relaxed) == 0) {
    return reallocate_in_other_allocator(block, size);
  }
  const size_t old = block != nullptr ? BlockSize::header(block) : 0;
  if (size > old) {
    return request<Realloc>(size - old, block, size);
  }
  if (is_large(old - size) && size < BlockSize::usable(block)) [[unlikely]] {
    before_glibc_shrinks(block, size);
  }
  return Realloc::call(block, size);
}

VMCOST_INTERPOSE void free(void* block) noexcept {
  const size_t large = glibc_large_from.load(std::memory_order_relaxed);
  const bool is_small = large != 0 ? block == nullptr || BlockSize::header(block) < large
                                   : !may_be_large(block).load(std::memory_order_relaxed);
  if (is_small || is_loaders(__builtin_return_address(0))) [[likely]] {
    Free::call(block);
  } else if (large != 0) {
    free_large(block);
  } else {
    free_to_other_allocator(block);
  }
}

// A library that stands in front of this one trusts the function only if it comes from where `malloc` does.
VMCOST_INTERPOSE size_t malloc_usable_size(void* block) noexcept { return UsableSize::call(block); }

VMCOST_INTERPOSE int munmap(void* address, size_t size) noexcept {
  if (size == request_length) {
    answer(request_at(address));
    return 0;
  }
  make_way(address, size);
  if (is_large(size)) {
    before_giving_back(address, size);
  }
  return Munmap::call(address, size);
}

VMCOST_INTERPOSE int madvise(void* address, size_t size, int advice) noexcept {
  if (advice == MADV_DONTNEED && is_large(size)) {
    before_giving_back(address, size);
  }
  return Madvise::call(address, size, advice);
}

VMCOST_INTERPOSE void* mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) noexcept {
  make_way(address, size);
  return request<Mmap>(if_writable(size, protection), address, size, protection, flags, file, offset);
}

[[gnu::alias("mmap")]] VMCOST_INTERPOSE void* mmap64(void* address, size_t size, int protection, int flags, int file,
                                                     off64_t offset) noexcept;

VMCOST_INTERPOSE void* mremap(void* address, size_t size, size_t new_size, int flags, ...) noexcept {
  va_list rest;
  va_start(rest, flags);
  void* const new_address = (flags & (MREMAP_FIXED | MREMAP_DONTUNMAP)) != 0 ? va_arg(rest, void*) : nullptr;
  va_end(rest);
  make_way(new_address, new_size);
  return request<Mremap>(new_size > size ? new_size - size : 0, address, size, new_size, flags, new_address);
}

// This is how some runtimes commit the memory that they have reserved.
VMCOST_INTERPOSE int mprotect(void* address, size_t size, int protection) noexcept {
  return request<Mprotect>(if_writable(size, protection), address, size, protection);
}

// Our thread may have taken the last place under a limit on processes.
VMCOST_INTERPOSE int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                                    void* argument) noexcept {
  const int error = CreateThread::call(thread, attributes, body, argument);
  return error == EAGAIN && make_room_for_thread() ? CreateThread::call(thread, attributes, body, argument) : error;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace vmcost::preload
