#pragma once

#include <atomic>
#include <cstddef>
#include <cstring>

#include "preload/next.hpp"

namespace vmcost::preload {

/// The size of a block of whichever allocator comes next, quickly enough to be asked at every `free`.
/// A preloaded library that defines `malloc` must define `malloc_usable_size` too, or those before it learn no sizes.
class BlockSize {
 public:
  /// Call it from the library's constructor.
  static void resolve() noexcept {
    void* const function = find_next("malloc_usable_size");
    // An allocator that lacks the function leaves the C library's in sight, which would misread its blocks.
    if (file_of(function) != nullptr && file_of(function) == file_of(find_next("malloc"))) {
      usable_size.store(reinterpret_cast<Function>(function), std::memory_order_relaxed);
      is_glibc.store(file_of(function) == file_of(find_next("gnu_get_libc_version")), std::memory_order_relaxed);
    }
  }

  /// The bytes that the program may use. 0 before resolve(), and under an allocator that does not tell.
  static std::size_t usable(void* block) noexcept { return usable_size.load(std::memory_order_relaxed)(block); }

  static bool is_glibcs() noexcept { return is_glibc.load(std::memory_order_relaxed); }

  /// The word before a block of glibc's: its size, with flags in the lowest three bits.
  static std::size_t header(void* block) noexcept {
    std::size_t size_and_flags = 0;
    std::memcpy(&size_and_flags, static_cast<std::byte*>(block) - sizeof size_and_flags, sizeof size_and_flags);
    return size_and_flags;
  }

  /// Whether glibc gave the block a mapping of its own, which it releases without an arena. `block` is not null.
  static bool is_own_mapping(void* block) noexcept { return is_glibcs() && (header(block) & 2U) != 0; }

  /// As usable(), or up to 23 bytes more. Under glibc it is one load of the block's header. `block` is not null.
  static std::size_t roughly(void* block) noexcept { return is_glibcs() ? header(block) : usable(block); }

 private:
  using Function = std::size_t (*)(void*) noexcept;

  static std::size_t unknown(void* /*block*/) noexcept { return 0; }

  // Relaxed: each is right by itself, whichever value is seen.
  static inline constinit std::atomic<Function> usable_size{unknown};
  static inline constinit std::atomic<bool> is_glibc{false};
};

}  // namespace vmcost::preload
