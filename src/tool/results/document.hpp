// Reads the JSON of any file that a command is given, within fixed limits. Failures are InputErrors.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace vmcost::tool {

inline constexpr std::size_t max_file_bytes = std::size_t{512} << 20;
inline constexpr std::size_t max_nesting = 64;
/// JSON values outside the rows, or in one row.
inline constexpr std::size_t max_values = 10'000'000;

/// The contents of a file or pipe.
std::string read_bytes(const std::filesystem::path& file);

/// Parses UTF-8, UTF-16 or UTF-32 into `document`, which after a failure holds what came before it. A number that is
/// not finite becomes null. Each element of the top-level `benchmarks` array goes to `on_row` and is left out of the
/// document, so that the rows are never all held.
void parse_document(std::string_view bytes, nlohmann::json& document,
                    const std::function<void(const nlohmann::json&)>& on_row);

/// The file's JSON, without any rows. An error names the file.
nlohmann::json read_document(const std::filesystem::path& file);

}  // namespace vmcost::tool
