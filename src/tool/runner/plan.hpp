// What `vmcost run` will do, checked in full before anything is measured.
#pragma once

#include "tool/runner/case_process.hpp"
#include "tool/runner/catalog.hpp"

namespace vmcost::tool {

struct RunSettings {
  Selection selection;
  /// SPECs. Empty for the default allocators.
  std::vector<std::string> allocators;
  std::size_t rounds = 5;
  std::optional<std::chrono::nanoseconds> timeout;
  /// From --label, to be recorded with the results.
  std::map<std::string, std::string> labels;
};

/// The suite as one allocator will run it.
struct Lane {
  std::string spec;
  std::string label;
  Catalog catalog;
};

struct LeftOut {
  std::string allocator;
  std::string reason;
};

struct Plan {
  RunSettings settings;
  /// At least one. All list the same cases in the same order.
  std::vector<Lane> lanes;
  /// Default allocators that cannot be loaded here. One that the user named is an error instead.
  std::vector<LeftOut> left_out;

  const Catalog& catalog() const { return lanes.front().catalog; }
  CaseRequest request(std::size_t lane, std::size_t case_index) const;
  std::chrono::duration<double> estimate() const;
  /// Cases run one at a time, so this is the most that any one needs.
  std::uint64_t peak_memory() const;
};

/// Throws InputError as describe_suite does, and if two allocators have one label.
Plan make_plan(const std::vector<std::filesystem::path>& programs, const RunSettings& settings,
               const Launcher& launch = support::run_process);

}  // namespace vmcost::tool
