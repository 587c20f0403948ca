// A case as a benchmark of Google Benchmark, which decides how often it is repeated and in what order.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/program/sampling.hpp"

namespace vmcost::bench {

/// What became of a case, over all its repetitions. Google Benchmark is never told of a skip or a failure: it would
/// report a time of 0, and some versions crash when only some repetitions are skipped.
struct Outcome {
  enum class Status { measured, skipped, failed };

  /// With the suffix.
  std::string name;
  Status status = Status::measured;
  std::string reason;
  std::vector<Trace> traces;
};

/// Gives the row of one repetition. It throws as an experiment does.
using Repetition = std::function<Sample(const Case&)>;

Repetition in_this_process(const Sampling& sampling);

/// Registers `chosen`, which is measured unless `outcome` says that it is skipped or has failed. The case and the
/// outcome must outlive the run.
void register_fixture(const Case& chosen, Repetition repetition, Outcome& outcome);

}  // namespace vmcost::bench
