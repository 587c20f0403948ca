// The options that the commands which start benchmark programs have in common. Each refers to its argument.
#pragma once

#include <chrono>
#include <optional>

#include "tool/commands/command.hpp"
#include "tool/subjects/catalog.hpp"

namespace vmcost::tool {

/// --filter, --set, --profile, --min-time and --memory-limit.
std::vector<Option> selection_options(Workload& workload);

/// --allocator, as a list and repeatable.
Option allocator_option(std::vector<std::string>& specs, std::string help);

/// --sweep, whose values are for swept_allocators().
Option sweep_option(std::vector<std::string>& sweeps);

/// Every pair of sides takes a share of the confidence, and every side a share of each round.
inline constexpr std::size_t most_swept_sides = 32;

/// One allocator SPEC for each value. Sweeps of one allocator multiply, and the last one varies fastest. Throws
/// InputError for a malformed sweep, and for too many sides.
std::vector<std::string> swept_allocators(const std::vector<std::string>& sweeps);

Option timeout_option(std::optional<std::chrono::nanoseconds>& timeout);

}  // namespace vmcost::tool
