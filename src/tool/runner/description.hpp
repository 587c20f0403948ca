// What a benchmark program says about itself under --describe.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tool/results/context.hpp"

namespace vmcost::tool {

struct Term {
  std::string name;
  std::string summary;
};

struct AxisInfo {
  std::string name;
  std::string summary;
  /// Empty for sizes, counts and durations.
  std::vector<Term> values;
  /// The value of a case whose name leaves the axis out. Empty if names never do.
  std::string default_value;
};

struct QuestionInfo {
  std::string name;
  std::string summary;
  /// What `real_time` means here.
  std::string real_time;
  std::vector<std::string> key_counters;
  std::vector<AxisInfo> axes;
  std::vector<Term> counters;
};

struct CaseInfo {
  std::filesystem::path program;
  /// As in results, with Google Benchmark's suffix.
  std::string name;
  std::string question;
  std::uint64_t memory_bytes = 0;
  /// The rough wall time of one process. 0 if unknown.
  std::chrono::duration<double> estimate{};
  bool headline = false;
  bool uses_allocator = true;
  /// Why it cannot run here, if that is known beforehand.
  std::optional<std::string> skipped;
  /// Whether the program is some other Google Benchmark program, which has none of vmcost's flags.
  bool foreign = false;
};

/// A `--set` axis or value that no question of the program takes.
struct Unaccepted {
  std::string axis;
  std::string value;
  bool axis_known = false;
  std::vector<std::string> choices;
  std::string reason;
};

struct Description {
  Context context;
  std::vector<QuestionInfo> questions;
  std::vector<CaseInfo> cases;
  std::vector<Unaccepted> unaccepted;
  /// Why the first selected combination that was dropped is invalid. Empty if none was.
  std::string first_invalid;
};

/// Throws std::runtime_error, naming `program`, if the text is no description.
Description parse_description(std::string_view json, const std::filesystem::path& program);

}  // namespace vmcost::tool
