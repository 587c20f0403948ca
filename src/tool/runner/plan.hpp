// What `vmcost run` will do, checked in full before anything is measured, and the doing of it.
#pragma once

#include <functional>
#include <map>

#include "tool/subjects/subject.hpp"

namespace vmcost::tool {

struct RunSettings {
  Workload workload;
  /// SPECs. Empty for the default allocators.
  std::vector<std::string> allocators;
  /// Whether the lanes are ranked.
  bool is_sweep = false;
  std::size_t rounds = 5;
  /// From --label, to be recorded with the results.
  std::map<std::string, std::string> labels;
};

struct LeftOut {
  std::string allocator;
  std::string reason;
};

struct Plan {
  RunSettings settings;
  /// At least one. All list the same cases in the same order.
  std::vector<Side> lanes;
  /// Default allocators that cannot be loaded here. One that the user named is an error instead.
  std::vector<LeftOut> left_out;

  const Catalog& catalog() const { return lanes.front().catalog(); }
  /// The lane whose process measures the case for `lane`. Among the default allocators, a case in which malloc plays no
  /// part is measured under the first alone.
  std::size_t measuring_lane(std::size_t lane, std::size_t case_index) const;
  Seconds estimate() const;
  /// Cases run one at a time, so this is the most that any one needs.
  std::uint64_t peak_memory() const;
};

/// Makes the subject that runs under an allocator SPEC.
using SubjectMaker = std::function<std::unique_ptr<Subject>(const std::string& allocator)>;

/// Throws InputError as the subjects do, and if two allocators have one label.
Plan make_plan(const RunSettings& settings, const SubjectMaker& make_subject);

struct Step {
  std::size_t round;
  const Side& lane;
  const CaseInfo& info;
  Seconds elapsed;
  Seconds left;
};

struct RoundEvents {
  std::function<void(const Step&)> starting = [](const Step&) {};
  std::function<void(const Step&, const std::string& reason)> failed = [](const Step&, const std::string&) {};
  /// The results so far, after each round but the last.
  std::function<void(const std::vector<Run>&)> checkpoint = [](const std::vector<Run>&) {};
};

/// The context key that marks results whose run did not reach its end.
inline constexpr std::string_view incomplete_key = "incomplete";

/// Carries out the plan, and returns one Run for each lane, early if it is interrupted. Every case has one round before
/// any has the next, so that a case's rounds are spread over the whole run.
std::vector<Run> run_rounds(Plan& plan, const RoundEvents& events = {});

}  // namespace vmcost::tool
