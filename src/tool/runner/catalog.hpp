// Asks benchmark programs which of their cases a user's flags select.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tool/runner/description.hpp"
#include "tool/runner/launcher.hpp"

namespace vmcost::tool {

/// What is empty or absent is left to the program.
struct Selection {
  std::string profile;
  /// Each is `AXIS=V[,V...]`.
  std::vector<std::string> sets;
  std::string filter;
  std::optional<std::uint64_t> memory_limit;
  std::optional<std::chrono::nanoseconds> min_time;
};

struct Catalog {
  /// The machine, the build and the allocator, as a result file would record them. Empty for a foreign program.
  Context context;
  /// Only those with a selected case. Empty for a foreign program.
  std::vector<QuestionInfo> questions;
  /// Never empty.
  std::vector<CaseInfo> cases;
};

/// Describes vmcost's `programs` under the allocator SPEC (empty: whatever is loaded), which this also verifies.
/// Throws InputError for a bad allocator or filter, an axis or value that no program takes, or an empty selection.
Catalog describe_suite(const std::vector<std::filesystem::path>& programs, const Selection& selection,
                       const std::string& allocator = "", const Launcher& launch = support::run_process);

/// The selected cases of any one Google Benchmark program. Of `selection`, a foreign program takes only the filter and
/// the time: anything else is an InputError, as is a program that lists no case.
Catalog describe_program(const std::filesystem::path& program, const Selection& selection,
                         const Launcher& launch = support::run_process);

/// The flags for the time and, for one of vmcost's programs, the memory that a case may take.
std::vector<std::string> limit_flags(const Selection& selection, bool foreign);

}  // namespace vmcost::tool
