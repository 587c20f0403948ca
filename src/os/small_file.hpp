// Reads one figure from procfs or a cgroup. It allocates nothing, needs no C++ runtime and is no cancellation point, so
// that `free` may call it. All other code reads through SystemFiles.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace vmcost::detail {

/// What follows `marker` in the first line that has it, as a part of `buffer`. A longer line counts as several.
std::optional<std::string_view> text_after(const char* path, std::string_view marker, std::span<char> buffer) noexcept;

/// The number that follows `marker`, or that starts the file. Nothing for a word such as `max`.
std::optional<std::uint64_t> number_after(const char* path, std::string_view marker = "") noexcept;

}  // namespace vmcost::detail
