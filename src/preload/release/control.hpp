// How vmcost's own programs talk to libvmcost-preload.so, if it is loaded.
//
// The library exports only what it interposes, so a request travels as a `munmap` call that can never be valid. Without
// the library, the kernel refuses it and nothing happens.
#pragma once

#include <sys/mman.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "preload/release/settings.hpp"

namespace vmcost::preload {

/// Why a large release was left as it is, or why its caller had to do the work.
enum class Hindrance : std::uint8_t {
  none,
  one_thread,
  sandbox,
  userfaultfd,
  sealed_memory,
  kept_by_allocator,
  short_of_memory,
  unfit_caller,
  not_movable,
  not_in_free,
  about_to_fill,
};

/// It completes "The release stood aside because".
constexpr const char* describe(Hindrance hindrance) noexcept {
  constexpr std::array reasons{
      "",
      "the process had never had a second thread",
      "the program had put itself into a sandbox",
      "the program uses userfaultfd",
      "the program seals memory",
      "the block was part of glibc's heap",
      "memory was short or limited",
      "the caller could not safely start a thread",
      "the memory was shared, locked, of a file or in several mappings",
      "only free and realloc hand work to the background thread",
      "other memory was waiting, and the caller had a new block to fill",
  };
  const auto index = static_cast<std::size_t>(hindrance);
  return index < reasons.size() ? reasons[index] : "";
}

struct Status {
  /// As they are in force, with the default limit worked out. The strategy is `direct` after a bad setting.
  Settings settings;
  /// False in a program that defines `malloc` itself. Callers then do all the work themselves.
  bool handles_heap = false;
  /// The large releases that the library has had a hand in, and the memory that still waits.
  std::uint64_t blocks = 0;
  std::uint64_t bytes = 0;
  std::uint64_t pending_bytes = 0;
  /// What the asking thread's latest large release met.
  Hindrance hindrance = Hindrance::none;
};

struct Request {
  bool drain = false;
  Status answer;
};

/// The length of the call. It is larger than any address space. Change it whenever Request or `address_of` changes.
inline constexpr std::size_t request_length = ~std::size_t{0x766d6303};

/// The address in the call is odd, so that it never starts a page. The length alone would not do: AddressSanitizer
/// interposes `munmap` too, lets the length wrap around, and crashes as it clears its records of the range.
inline void* address_of(Request& request) noexcept { return reinterpret_cast<std::byte*>(&request) + 1; }

inline Request& request_at(void* address) noexcept {
  return *reinterpret_cast<Request*>(static_cast<std::byte*>(address) - 1);
}

/// False without the library.
inline bool send(Request& request) noexcept {
  const int error = errno;
  const bool answered = munmap(address_of(request), request_length) == 0;
  errno = error;
  return answered;
}

/// Nothing without the library. With it, this takes no lock and makes no system call.
inline std::optional<Status> status() noexcept {
  Request request;
  return send(request) ? std::optional(request.answer) : std::nullopt;
}

/// Waits until all that was handed to the library's thread before this call is gone. Without the library it makes no
/// call after the first.
inline void drain() noexcept {
  static const bool loaded = status().has_value();
  if (loaded) {
    Request request{.drain = true};
    send(request);
  }
}

}  // namespace vmcost::preload
