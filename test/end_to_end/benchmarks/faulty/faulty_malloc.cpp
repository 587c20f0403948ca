// An allocator with the fault that $FAULT names. It spares the main thread and `new`, so that the fault hits the blocks
// of a benchmark and not the harness. It never reuses memory, so that it cannot notice its own fault.
#include <unistd.h>

#include <cstddef>
#include <cstdlib>
#include <string_view>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void* __libc_malloc(std::size_t size) noexcept;
extern "C" void* __libc_realloc(void* block, std::size_t size) noexcept;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace {

bool has_fault(std::string_view name) {
  const char* fault = std::getenv("FAULT");
  return fault != nullptr && name == fault && gettid() != getpid();
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" void* malloc(std::size_t size) noexcept {
  static thread_local char* last = nullptr;
  static thread_local std::size_t last_size = 0;
  const std::size_t room = last_size;
  last_size = 0;
  if (size <= room && has_fault("twice")) {
    return last;
  }
  // This leaves both ends of the earlier block as they were.
  if (size + 32 <= room && has_fault("inside")) {
    return last + 16;
  }
  last_size = size;
  return last = static_cast<char*>(__libc_malloc(size));
}

extern "C" void* realloc(void* block, std::size_t size) noexcept {
  if (has_fault("crash")) {
    _exit(42);
  }
  auto* bytes = static_cast<char*>(__libc_realloc(block, size));
  if (size >= 1024 && has_fault("bad_copy")) {
    ++bytes[500];
  }
  return bytes;
}

extern "C" void free(void* /*block*/) noexcept {}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

void* operator new(std::size_t size) { return __libc_malloc(size); }
void operator delete(void* /*block*/) noexcept {}
void operator delete(void* /*block*/, std::size_t /*size*/) noexcept {}
