// The file that `vmcost watch --json` writes.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "tool/watch/observation.hpp"

namespace vmcost::watch {

/// Bytes of the program's names that are not UTF-8 are replaced.
std::string to_json(Observation seen);

/// Nothing for a file of another kind. Throws InputError for a damaged one or a newer format.
std::optional<Observation> read_observation(const std::filesystem::path& file);

}  // namespace vmcost::watch
