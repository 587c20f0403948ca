#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace vmcost {

std::size_t page_size() noexcept;

/// The size of a transparent huge page, or nothing where the kernel does not say.
std::optional<std::size_t> huge_page_size();

/// The pages that lie wholly inside `bytes`. Only these may be advised: the rest of a page is somebody else's.
std::span<std::byte> whole_pages(std::span<std::byte> bytes) noexcept;

}  // namespace vmcost
