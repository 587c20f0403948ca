// How a preloaded library reaches the function that it stands in front of.
#pragma once

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <utility>

/// Marks a definition that replaces the program's. The library's exports.map must list it too.
#define VMCOST_INTERPOSE [[gnu::visibility("default")]]

namespace vmcost::preload {

/// A loaded part of a program or library.
struct Segment {
  std::uintptr_t begin = 0;
  std::uintptr_t size = 0;

  bool holds(const void* address) const noexcept { return reinterpret_cast<std::uintptr_t>(address) - begin < size; }
};

/// Empty if there is none. `dladdr` would also search the file's symbols, and slow the start of every process.
inline Segment segment_of(const void* address) noexcept {
  std::pair<const void*, Segment> search{address, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* file, std::size_t /*size*/, void* argument) {
        auto& [wanted, found] = *static_cast<decltype(search)*>(argument);
        for (std::size_t i = 0; i < file->dlpi_phnum; ++i) {
          const Segment segment{file->dlpi_addr + file->dlpi_phdr[i].p_vaddr, file->dlpi_phdr[i].p_memsz};
          if (file->dlpi_phdr[i].p_type == PT_LOAD && segment.holds(wanted)) {
            found = segment;
          }
        }
        return static_cast<int>(found.size != 0);
      },
      &search);
  return search.second;
}

/// The same for all functions of one file, and null for none.
inline void* file_of(const void* function) noexcept { return reinterpret_cast<void*>(segment_of(function).begin); }

/// glibc's debugging malloc defines its functions only under their first version, which a look-up by name passes over.
inline void* look_up_next(const char* symbol) noexcept {
#ifdef __x86_64__
  constexpr const char* first_version = "GLIBC_2.2.5";
#else
  constexpr const char* first_version = "GLIBC_2.17";
#endif
  void* const by_name = dlsym(RTLD_NEXT, symbol);
  void* const c_library = file_of(dlsym(RTLD_NEXT, "gnu_get_libc_version"));
  void* const by_version = file_of(by_name) == c_library ? dlvsym(RTLD_NEXT, symbol, first_version) : nullptr;
  return by_version != nullptr && file_of(by_version) != c_library ? by_version : by_name;
}

/// The definition of `symbol` that the process would use without this library, or null. errno is kept.
/// It is also null when asked from inside another look-up, which frees and may map memory.
inline void* find_next(const char* symbol, bool* was_nested = nullptr) noexcept {
  // Volatile, because glibc declares that dlsym never calls back into its caller's file.
  static constinit thread_local volatile bool looking = false;
  if (looking) {
    if (was_nested != nullptr) {
      *was_nested = true;
    }
    return nullptr;
  }
  const int error = errno;
  looking = true;
  void* const found = look_up_next(symbol);
  dlerror();  // The program must not find a failure of ours there.
  looking = false;
  errno = error;
  return found;
}

/// Lets a string literal be a template's argument.
template <std::size_t size>
struct SymbolName {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a literal is one.
  consteval SymbolName(const char (&literal)[size]) { std::copy_n(literal, size, text.data()); }
  std::array<char, size> text{};
};

/// `Next<"munmap", raw_munmap>::call(address, size)` is one indirect jump to the next definition, and works before any
/// constructor has run. `fallback`, a noexcept function of the same signature, serves where there is no definition
/// and while the look-up itself makes the call.
template <SymbolName name, auto fallback, class = decltype(fallback)>
class Next;

template <SymbolName name, auto fallback, class Result, class... Arguments>
class Next<name, fallback, Result (*)(Arguments...) noexcept> {
 public:
  using Function = Result (*)(Arguments...) noexcept;

  // Relaxed throughout: every value that the pointer takes may be called, and none publishes data.
  static Result call(Arguments... arguments) noexcept { return target.load(std::memory_order_relaxed)(arguments...); }

  /// Call it from the library's constructor, for `free` first. A look-up takes the loader's lock and clears dlerror(),
  /// and neither is safe at the arbitrary moment of a first call.
  static Function resolve() noexcept {
    bool was_nested = false;
    const auto found = reinterpret_cast<Function>(find_next(name.text.data(), &was_nested));
    const Function function = found != nullptr ? found : fallback;
    if (!was_nested) {
      target.store(function, std::memory_order_relaxed);
    }
    return function;
  }

 private:
  static Result first_call(Arguments... arguments) noexcept { return resolve()(arguments...); }

  static inline constinit std::atomic<Function> target{first_call};
};

template <class... Calls>
void resolve() noexcept {
  (Calls::resolve(), ...);
}

}  // namespace vmcost::preload
