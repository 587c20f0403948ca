// What --fail-on-regression makes of the verdicts.
#pragma once

#include <string>
#include <vector>

#include "support/exit_code.hpp"
#include "text/document.hpp"
#include "tool/comparison/comparison.hpp"

namespace vmcost::tool {

struct GateResult {
  support::ExitCode code = support::ExitCode::done;
  /// The last one gives the outcome.
  std::vector<std::string> sentences;
  /// The `ab` lines that would settle the cases in doubt.
  std::vector<std::string> commands;

  Document outcome() const;
};

/// A missing or failed case gives 3, then anything worse 1, then a doubt 3, and so does guarding nothing, or under half
/// of the times.
GateResult apply_gate(const ComparisonSet& set);

/// For a terminal.
std::string gate_text(const GateResult& gate);

}  // namespace vmcost::tool
