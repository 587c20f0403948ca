// Runs one case of any Google Benchmark program in a process of its own.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "tool/results/run.hpp"
#include "tool/runner/catalog.hpp"

namespace vmcost::tool {

struct CaseRequest {
  CaseInfo info;
  /// Only the time and the memory limit matter here.
  Selection selection;
  /// The SPEC for one of vmcost's programs, which loads and verifies it. Empty: whatever is loaded.
  std::string allocator;
  /// How a foreign program is given an allocator.
  support::EnvironmentChanges environment;
  /// By default far beyond what the case should take, so that only a hang reaches it.
  std::optional<std::chrono::nanoseconds> timeout;
};

struct CaseOutcome {
  /// One round, or a skip, or an error: a crash, a hang or unreadable output is a result, not an exception. A foreign
  /// case that is registered with repetitions has one round for each.
  Case result;
  /// Empty if the process wrote none.
  Context context;
  std::chrono::nanoseconds elapsed{};
  /// The user stopped it, so `result` says nothing about the case.
  bool interrupted = false;
};

/// The command that measures the case once and shows it on the console.
std::vector<std::string> case_command(const CaseRequest& request);

CaseOutcome run_case(const CaseRequest& request, const Launcher& launch = support::run_process);

}  // namespace vmcost::tool
