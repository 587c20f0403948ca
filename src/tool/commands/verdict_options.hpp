// What `ab` and `compare` have in common: the options that set the criteria, and what is done with the verdicts.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tool/commands/command.hpp"
#include "tool/comparison/comparison.hpp"
#include "tool/comparison/criteria.hpp"

namespace vmcost::tool {

class VerdictOptions {
 public:
  /// The command's defaults.
  VerdictOptions(double threshold, double confidence) : criteria_{.threshold = threshold, .confidence = confidence} {}

  /// They refer to this object.
  std::vector<Option> options();

  const Criteria& criteria() const { return criteria_; }
  Criteria& criteria() { return criteria_; }

  /// Throws InputError if the --json file cannot be written, or is one of `inputs`. Call it before long work.
  void check_output(const std::vector<std::filesystem::path>& inputs) const;

  /// Prints the verdicts, writes the --json file, and returns the gate's exit code if a gate was asked for.
  support::ExitCode deliver(const ComparisonSet& set) const;

 private:
  Criteria criteria_;
  bool gate_ = false;
  bool markdown_ = false;
  std::optional<std::filesystem::path> json_;
};

/// The same options, which also add what the user gave to `retrial`, unless it only says how much to measure or where
/// to put the outcome.
std::vector<Option> remembering(std::vector<Option> options, std::vector<std::string>& retrial);

/// The verdicts, for a command's help.
std::string verdict_help();

}  // namespace vmcost::tool
