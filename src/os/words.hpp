// Picks apart the plain text that the kernel, the loader and allocators write. Nothing here depends on the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vmcost::detail {

/// The non-empty pieces of `text` between any of the separators.
std::vector<std::string_view> fields(std::string_view text, std::string_view separators = " \t\n");

/// The whole of `text` as a number.
std::optional<std::uint64_t> to_number(std::string_view text, int base = 10);

/// The rest of the first line that reads `key: value` or `key value`.
std::optional<std::string_view> keyed_text(std::string_view text, std::string_view key);

/// As keyed_text, for a number. One followed by `kB` is returned in bytes.
std::optional<std::uint64_t> keyed_number(std::string_view text, std::string_view key);

std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);

}  // namespace vmcost::detail
