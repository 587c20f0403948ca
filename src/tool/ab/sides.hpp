// Turns the --binary and --allocator flags into the sides of an experiment.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/allocator_setup.hpp"
#include "tool/runner/catalog.hpp"

namespace vmcost::tool {

struct Side {
  /// Unique among the sides.
  std::string label;
  Catalog catalog;
  std::optional<support::AllocatorSpec> allocator;
  /// For a foreign program, which cannot load an allocator itself.
  std::optional<support::AllocatorSetup> setup;

  /// Null if it has no such case.
  const CaseInfo* find(const std::string& name) const;
};

/// The sides differ in their binary or in their allocator, never in both. A binary is `[LABEL=]PATH`, of a program or
/// of a folder with vmcost's programs; with none, it is the suite beside this command. Throws InputError.
std::vector<Side> make_sides(const std::vector<std::string>& binaries, const std::vector<std::string>& allocators,
                             const Selection& selection);

struct CaseChoice {
  std::vector<std::string> names;
  /// How many were left out for not being headline cases.
  std::size_t others = 0;
};

/// The cases of any side. Unless the user has chosen with a filter or a profile, only the headline ones, if any are.
CaseChoice choose_cases(const std::vector<Side>& sides, const Selection& selection);

}  // namespace vmcost::tool
