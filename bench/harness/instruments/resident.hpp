#pragma once

#include <cstdint>
#include <optional>

namespace vmcost::bench {

/// The process's resident anonymous memory. Reading it walks the page tables: keep it out of timed steps.
struct Resident {
  std::optional<std::uint64_t> bytes;
  /// Those of `bytes` that were given up with MADV_FREE.
  std::optional<std::uint64_t> lazy_bytes;

  static Resident now();

  /// As it was at the first call, which comes before the first case. A baseline taken later would hide the memory that
  /// an earlier case or repetition left in the allocator, and that this one reuses.
  static const Resident& at_start();

  /// How far it has grown since then, lazily freed pages aside.
  std::optional<std::uint64_t> held_bytes() const { return held_since(at_start()); }
  std::optional<std::uint64_t> held_since(const Resident& earlier) const;
};

/// Has the allocator return its free memory, unless it has no call for that.
void purge_if_possible();

}  // namespace vmcost::bench
