// Some builds of mimalloc, conda-forge's among them, define only the mi_ functions and so cannot be preloaded alone.
// Preloaded ahead of one, this makes it the process's allocator, at the price of one jump a call.
#include <cstddef>

using std::size_t;

extern "C" {

void* mi_malloc(size_t size) noexcept;
void* mi_calloc(size_t count, size_t size) noexcept;
void* mi_realloc(void* block, size_t size) noexcept;
void* mi_reallocarray(void* block, size_t count, size_t size) noexcept;
void mi_free(void* block) noexcept;
void* mi_aligned_alloc(size_t alignment, size_t size) noexcept;
void* mi_memalign(size_t alignment, size_t size) noexcept;
int mi_posix_memalign(void** block, size_t alignment, size_t size) noexcept;
void* mi_valloc(size_t size) noexcept;
void* mi_pvalloc(size_t size) noexcept;
size_t mi_usable_size(const void* block) noexcept;

/// Tells allocator_in_use() that the real owner of `malloc` is whoever defines this function.
const char* vmcost_malloc_target() noexcept { return "mi_malloc"; }

// All that glibc asks of a replacement.
void* malloc(size_t size) noexcept { return mi_malloc(size); }
void* calloc(size_t count, size_t size) noexcept { return mi_calloc(count, size); }
void* realloc(void* block, size_t size) noexcept { return mi_realloc(block, size); }
void* reallocarray(void* block, size_t count, size_t size) noexcept { return mi_reallocarray(block, count, size); }
void free(void* block) noexcept { mi_free(block); }
void* aligned_alloc(size_t alignment, size_t size) noexcept { return mi_aligned_alloc(alignment, size); }
void* memalign(size_t alignment, size_t size) noexcept { return mi_memalign(alignment, size); }
int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
  return mi_posix_memalign(block, alignment, size);
}
void* valloc(size_t size) noexcept { return mi_valloc(size); }
void* pvalloc(size_t size) noexcept { return mi_pvalloc(size); }
size_t malloc_usable_size(void* block) noexcept { return mi_usable_size(block); }

}  // extern "C"
