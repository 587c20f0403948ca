// The axes that choose the library's memory options, and the proofs that go with them.
#pragma once

#include <algorithm>
#include <span>

#include "harness/axis.hpp"
#include "harness/case.hpp"
#include "harness/sample.hpp"
#include "vmcost/memory/buffer.hpp"

namespace vmcost::bench {

Axis source_axis();
Axis strategy_axis();
Axis pages_axis();
Axis slice_axis();

/// From whichever of those axes the question has, validated. The strategy's bound is `limit_bytes`: pass what a sample
/// releases, so that the row measures the strategy and not what it falls back to beyond its bound.
MemoryOptions memory_options(const Case& chosen, std::size_t limit_bytes);

/// The share of the buffers that lies in huge pages.
std::optional<double> huge_ratio(std::span<const Buffer> buffers);

/// Throws Skip if the case asks for huge pages and backed memory has none.
void require_promised_pages(Pages pages, std::optional<double> huge_ratio);

/// Resident anonymous bytes of the process, and how many of them are lazily freed.
struct Resident {
  std::optional<std::uint64_t> bytes;
  std::optional<std::uint64_t> lazy_bytes;

  static Resident now();

  /// Those that the kernel cannot simply take. A kernel that reports no lazily freed pages counts them in.
  std::optional<std::uint64_t> firm_bytes() const {
    return bytes ? std::optional(*bytes - std::min(*bytes, lazy_bytes.value_or(0))) : std::nullopt;
  }
};

/// How far a size has grown, which is 0 if it has shrunk.
inline std::optional<double> growth(std::optional<std::uint64_t> before, std::optional<std::uint64_t> after) {
  return change(before, before && after ? std::optional(std::max(*before, *after)) : std::nullopt);
}

}  // namespace vmcost::bench
