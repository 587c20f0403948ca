// Spends a budget on interleaved rounds. It starts no process and reads no clock itself, so that it can be simulated.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "tool/ab/budget.hpp"
#include "tool/comparison/comparison.hpp"
#include "tool/comparison/criteria.hpp"
#include "tool/results/run.hpp"

namespace vmcost::tool {

/// Thrown by Laboratory::measure when the user has stopped the experiment.
class Interruption : public std::runtime_error {
 public:
  Interruption() : std::runtime_error("interrupted") {}
};

class Laboratory {
 public:
  virtual ~Laboratory() = default;

  /// Runs the case in a fresh process. Absent if that side has no such case.
  virtual std::optional<Case> measure(const std::string& name, std::size_t side) = 0;
  /// Since the budget began.
  virtual Seconds elapsed() = 0;

  /// Called once, after the first round.
  virtual void planned(const Demand& /*demand*/, Seconds /*budget*/) {}
  virtual void progressed(std::size_t /*open_cases*/, Seconds /*budget*/) {}
};

struct Design {
  /// The baseline first.
  std::vector<std::string> labels;
  std::vector<std::string> cases;
  Criteria criteria;
  std::optional<Seconds> budget;
  std::uint64_t seed = 0;
};

/// Candidate by candidate, in the order of the cases. An Interruption after the first round ends it as the end of the
/// budget would. Throws InputError as soon as it is plain that the budget can decide nothing.
std::vector<Comparison> run_experiment(const Design& design, Laboratory& laboratory);

}  // namespace vmcost::tool
