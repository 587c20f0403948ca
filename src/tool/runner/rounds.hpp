// The one loop of rounds. `run` and `ab` differ only in their rule for which case gets the next round.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tool/subjects/subject.hpp"

namespace vmcost::tool {

/// The order of the sides in each round. It is random, so that drift cannot favour a side, and balanced, so that going
/// first cannot: over a block of rounds every side takes every place, and precedes every other, equally often.
class RoundOrder {
 public:
  /// A permutation of `sides`. A change in them starts a new block.
  std::vector<std::size_t> next(const std::vector<std::size_t>& sides, std::mt19937_64& random);

 private:
  std::vector<std::size_t> sides_;
  std::vector<std::vector<std::size_t>> block_;
};

/// One case, and its rounds so far.
struct Trial {
  std::string name;
  /// The sides that take part. One that fails, or is skipped at its first try, drops out.
  std::vector<std::size_t> players;
  /// For each side, with one value for each process. Absent until it has been tried.
  std::vector<std::optional<CaseResult>> results;
  std::size_t rounds = 0;
  Seconds spent{};
  RoundOrder order;

  const CaseResult* result(std::size_t side) const;
};

/// A trial in which every side that has the case takes part.
Trial make_trial(const std::string& name, std::span<const Side> sides);

struct Schedule {
  /// The trial with the least claim gets the next round, and one without a claim gets none.
  using Claim = std::optional<std::pair<std::size_t, Seconds>>;

  std::function<Claim(std::size_t trial)> claim;
  /// Runs one process, and may tell the user about it.
  std::function<Outcome(const Trial&, Side&, const CaseInfo&)> measure =
      [](const Trial&, Side& side, const CaseInfo& info) { return side.measure(info); };
  std::function<void(std::size_t trial)> after_round = [](std::size_t) {};
};

/// Plays until no trial has a claim. A round runs one case once on each of its players, each in a fresh process. If an
/// Interruption passes through, the trials keep every process that had ended.
void play_rounds(std::span<Trial> trials, std::span<Side> sides, const Schedule& schedule, std::mt19937_64& random);

}  // namespace vmcost::tool
