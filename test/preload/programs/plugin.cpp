// C++ code that a C program loads, with a `new` and a `delete` of its own. It returns 0 if both are called.
#include <cstdlib>
#include <new>

namespace {

int calls = 0;

}  // namespace

// The compiler would otherwise bind these calls itself, and the loader would have no say.
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++calls;
  return std::malloc(size);
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  ++calls;
  std::free(block);
}

[[gnu::noinline]] void operator delete(void* block, std::size_t /*size*/) noexcept { operator delete(block); }

extern "C" int run() {
  void* volatile block = operator new(40 << 20);
  operator delete(block);
  return calls == 2 ? 0 : 2;
}
