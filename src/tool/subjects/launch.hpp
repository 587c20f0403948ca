// What the subjects share: starting a process, and reading what it left.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "support/process.hpp"
#include "tool/subjects/subject.hpp"

namespace vmcost::tool {

/// A file for a child process to write to, which has no name that could be left behind.
class MemoryFile {
 public:
  MemoryFile();

  /// Named through this process, so that a wrapper that closes its descriptors does not cut it off.
  std::string path() const;
  /// For a child that may not look into this process, as under another user.
  std::string inherited_path() const { return "/proc/self/fd/" + std::to_string(file_.descriptor()); }
  std::string read() const { return file_.contents().value_or(""); }

 private:
  detail::File file_;
};

/// For a process that only has to answer a question.
inline constexpr std::chrono::seconds answer_timeout(60);

/// The user's timeout, or else `slack` beyond twenty times what the case should take.
std::chrono::nanoseconds timeout_of(const CaseInfo& info, const Workload& workload, Seconds slack);

/// As support::run_process, but throws Interruption.
support::ProcessResult launch(const support::ProcessSpec& spec, std::chrono::nanoseconds timeout);

/// How a process ended and the last that it said on standard error, as one line.
std::string failure_text(const support::ProcessResult& process);

/// An error with failure_text() for its reason.
Outcome failure(const CaseInfo& info, const support::ProcessResult& process);

/// Adds `name=value`, unless the value is empty.
void add_flag(Words& argv, std::string_view name, const std::string& value);

// The rest is for Google Benchmark programs, vmcost's or not.

void add_min_time(Words& argv, const Workload& workload);

/// Google Benchmark takes defaults from the environment, which must not redirect or repeat a run.
support::EnvironmentChanges without_benchmark_defaults(support::EnvironmentChanges changes = {});

/// The case as `json` has it, or a failure.
Outcome read_outcome(const CaseInfo& info, const support::ProcessResult& process, const std::string& json);

}  // namespace vmcost::tool
