// What a subject says about itself: its questions and its cases.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tool/results/context.hpp"

namespace vmcost::tool {

using Seconds = std::chrono::duration<double>;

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
  Seconds estimate{};
  bool headline = false;
  bool uses_allocator = true;
  /// Why it cannot run here, if that is known beforehand.
  std::optional<std::string> skipped;
};

struct Catalog {
  /// The machine, the build and the allocator, as far as they are known before anything is measured.
  Context context;
  /// Only those with a selected case. Only vmcost's programs have any.
  std::vector<QuestionInfo> questions;
  /// Never empty.
  std::vector<CaseInfo> cases;
};

/// Which cases the user chose, and what each may take. What is empty or absent is left to the subject.
struct Workload {
  std::string profile;
  /// Each is `AXIS=V[,V...]`.
  std::vector<std::string> sets;
  std::string filter;
  std::optional<std::uint64_t> memory_limit;
  std::optional<std::chrono::nanoseconds> min_time;
  /// By default far beyond what a case should take, so that only a hang reaches it.
  std::optional<std::chrono::nanoseconds> timeout;
  /// The same for a server to get ready, and for a wrapper to list its cases. By default that is a matter of seconds.
  std::optional<std::chrono::nanoseconds> start_timeout;
  /// The words after `--`: a benchmark program's own arguments, or else a whole command.
  std::vector<std::string> arguments;
};

/// A warning for each `--set` axis or value that no selected case has. That is no error, since one command line may
/// serve several filters, but the user must not take the rows for what was asked.
std::string unused_settings_text(const Workload& workload, const Catalog& catalog);

}  // namespace vmcost::tool
