// Has the interface of a mimalloc that was built without its override of malloc, and glibc behind it.
#include <cerrno>
#include <cstddef>

using std::size_t;

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): glibc's names.
extern "C" {

void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* block, size_t size);
void* __libc_memalign(size_t alignment, size_t size);
void* __libc_valloc(size_t size);
void* __libc_pvalloc(size_t size);
void __libc_free(void* block);

size_t prefixed_mimalloc_calls = 0;

int mi_version() { return 30401; }
void mi_collect(bool /*force*/) {}
void* mi_malloc(size_t size) {
  __atomic_fetch_add(&prefixed_mimalloc_calls, 1, __ATOMIC_RELAXED);
  return __libc_malloc(size);
}
void* mi_calloc(size_t count, size_t size) { return __libc_calloc(count, size); }
void* mi_realloc(void* block, size_t size) { return __libc_realloc(block, size); }
void* mi_reallocarray(void* block, size_t count, size_t size) { return __libc_realloc(block, count * size); }
void mi_free(void* block) { __libc_free(block); }
void* mi_aligned_alloc(size_t alignment, size_t size) { return __libc_memalign(alignment, size); }
void* mi_memalign(size_t alignment, size_t size) { return __libc_memalign(alignment, size); }
int mi_posix_memalign(void** block, size_t alignment, size_t size) {
  *block = __libc_memalign(alignment, size);
  return *block != nullptr ? 0 : ENOMEM;
}
void* mi_valloc(size_t size) { return __libc_valloc(size); }
void* mi_pvalloc(size_t size) { return __libc_pvalloc(size); }
size_t mi_usable_size(const void* /*block*/) { return 0; }

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
