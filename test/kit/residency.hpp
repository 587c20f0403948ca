#pragma once

#include <cstring>
#include <span>

#include "os/residency.hpp"
#include "vmcost/os/mapping.hpp"
#include "vmcost/os/pages.hpp"

namespace vmcost::test {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// False under an emulator or in a sandbox, where the page map is missing or describes other addresses.
inline bool can_count_backed_bytes() {
  const Mapping page(page_size());
  std::memset(page.bytes().data(), 1, 1);
  return detail::backed_bytes(page.bytes()) == page_size();
}

inline std::uint64_t backed(std::span<const std::byte> bytes) { return detail::backed_bytes(bytes).value(); }

}  // namespace vmcost::test
