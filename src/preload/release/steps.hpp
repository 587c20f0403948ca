// Work on a range of unknown residency, in steps whose number follows the resident memory and not the range's size.
#pragma once

#include <cstddef>
#include <span>

namespace vmcost::preload {

/// The whole pages inside `bytes`.
std::span<std::byte> pages_in(std::span<std::byte> bytes) noexcept;

/// Purges `pages`, paced where a purge takes the mmap lock. It gives up at memory that cannot be purged.
void purge(std::span<std::byte> pages) noexcept;

/// The same, but only for as long as it goes quickly. Returns the pages that are left if it does not.
std::span<std::byte> purge_while_quick(std::span<std::byte> pages) noexcept;

/// Whether `pages` are private, anonymous, not locked and in one mapping. Only such memory can wait unnoticed: a file
/// would stay in use. The first page may lose its contents.
bool is_movable(std::span<std::byte> pages) noexcept;

/// Moves the page tables of `pages` to `target`, and returns the pages that it could not move. The range stays mapped,
/// and is as empty as after a purge.
std::span<std::byte> move_pages(std::span<std::byte> pages, std::byte* target) noexcept;

}  // namespace vmcost::preload
