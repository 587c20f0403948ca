// What a benchmark file declares. bench/pretouch/touch.cpp is a whole example.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "harness/api/axis.hpp"
#include "harness/api/case.hpp"
#include "harness/api/experiment.hpp"

namespace vmcost::bench {

/// Every combination of some values, written as `--set` arguments between spaces: "pages=small,huge size=64MiB".
/// It names each axis that has no default.
struct Grid {
  std::string settings;
  /// Among the few cases that `vmcost ab` takes when nothing is selected.
  bool headline = false;
};

/// Values for a grid's `threads`: "1,2,4,6" where the process may use six CPUs.
std::string up_to_all_cpus();

struct Needs {
  std::uint64_t bytes = 0;
  std::uint64_t threads = 1;
  /// With fewer CPUs the case would show nothing, as a race on one.
  std::uint64_t cpus = 1;
  /// What a sample takes besides touching `bytes`, for the estimate of a run's length.
  std::chrono::nanoseconds sample_time{};
  /// Whether all samples share `bytes`, for the same estimate.
  bool touches_once = false;
  /// Whether malloc plays a part in the timed step.
  bool uses_allocator = false;
};

/// These give the largest value where the true one overflows, which no machine can meet.
std::uint64_t saturated_product(std::uint64_t a, std::uint64_t b);
inline std::uint64_t saturated_sum(std::uint64_t a, std::uint64_t b) { return a + std::min(b, ~a); }

struct Question {
  /// `family/question`
  std::string name;
  /// Orders the questions of a family.
  int position = 0;
  std::string summary;
  /// What the headline time means.
  std::string real_time;
  std::vector<Axis> axes;
  /// `samples` is added for every question.
  Counters counters;

  std::vector<Grid> quick;
  /// What the full profile adds to the quick one.
  std::vector<Grid> full;

  /// Throws std::invalid_argument, with the reason, for a combination that makes no sense.
  std::function<Needs(const Case&)> needs = [](const Case&) { return Needs{}; };
  /// A case's wall time, unless --benchmark_min_time says otherwise.
  std::chrono::nanoseconds default_time = std::chrono::milliseconds(50);

  /// Filled in by Registration.
  std::function<std::unique_ptr<Experiment>(const Case&)> start;

  const Axis* find_axis(std::string_view axis) const;
};

/// Those of this program, in order.
std::vector<Question> registered_questions();

void register_question(Question (*make)());

/// A file's last line: `const Registration<MyExperiment> registration;`. The class derives from Experiment, is made
/// from a Case, and has `static Question question()`.
template <class SomeExperiment>
struct Registration {
  Registration() {
    register_question([] {
      Question question = SomeExperiment::question();
      question.start = [](const Case& chosen) { return std::make_unique<SomeExperiment>(chosen); };
      return question;
    });
  }
};

}  // namespace vmcost::bench
