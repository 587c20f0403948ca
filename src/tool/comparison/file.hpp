// The file that `--json` writes.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "tool/comparison/comparison.hpp"

namespace vmcost::tool {

std::string to_json(const ComparisonSet& set);

/// Absent if the file is of another kind, such as results. Throws InputError if it is unreadable or damaged.
std::optional<ComparisonSet> read_comparisons(const std::filesystem::path& file);

}  // namespace vmcost::tool
