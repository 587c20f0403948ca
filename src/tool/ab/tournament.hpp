// Spends a budget on interleaved rounds. Its subjects and its clock are given to it, so that it can be simulated.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tool/ab/budget.hpp"
#include "tool/comparison/comparison.hpp"
#include "tool/comparison/criteria.hpp"
#include "tool/subjects/subject.hpp"

namespace vmcost::tool {

struct Design {
  std::vector<std::string> cases;
  Criteria criteria;
  std::optional<Seconds> budget;
  std::uint64_t seed = 0;
  /// Whether the sides are put in order, for which every pair of them is judged.
  bool is_ranked = false;
  /// The command that the sides run, if it is not a benchmark. It is then warmed up, by one run on each side.
  Words command;
  /// The time since the budget began.
  std::function<Seconds()> elapsed;
  /// The arguments of `ab` that would measure these sides again, but for the filter and the budget.
  Words retrial;
  /// Is told of the warm-up, and given the plan after the first round.
  std::function<void(const std::string&)> say = [](const std::string&) {};
  /// Is given the state before each later round.
  std::function<void(const std::string& state, Seconds budget)> show = [](const std::string&, Seconds) {};
};

/// The rule for stopping: the first part of the budget is shared among the cases that are not settled, and the rest
/// goes only to those that are in doubt or seem to have moved. It ends when there are none.
///
/// The first side is the baseline. The rows come candidate by candidate, in the order of the cases. An Interruption
/// after the first round ends it as the end of the budget would. Throws InputError as soon as it is plain that the
/// budget can decide nothing.
ComparisonSet run_tournament(const Design& design, std::vector<Side>& sides);

}  // namespace vmcost::tool
