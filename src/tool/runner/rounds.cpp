#include "tool/runner/rounds.hpp"

#include <algorithm>

namespace vmcost::tool {
namespace {

/// In shorter blocks, neighbouring rounds would mirror each other so often that they share their noise.
constexpr std::size_t shortest_block = 8;

/// The process is the sample: repetitions inside one share its luck, so they count as a single value.
void add_process(CaseResult& all, std::size_t round, const CaseResult& process) {
  // One skipped process, as when memory was short for a moment, costs a round and not the whole case.
  if (process.status != Status::skipped || all.metrics.empty()) {
    all.status = process.status;
    all.reason = process.reason;
    all.label = process.label;
    all.origin = process.origin;
  }
  for (const auto& [metric, samples] : process.metrics) {
    all.metrics[metric].add(round, samples.folded(process.meaning(metric).fold));
  }
  all.traces.insert(all.traces.end(), process.traces.begin(), process.traces.end());
}

void play_round(Trial& trial, std::span<Side> sides, const Schedule& schedule, std::mt19937_64& random) {
  for (const std::size_t side : trial.order.next(trial.players, random)) {
    const Outcome outcome = schedule.measure(trial, sides[side], *sides[side].find(trial.name));
    std::optional<CaseResult>& slot = trial.results[side];
    CaseResult& all = slot ? *slot : slot.emplace(CaseResult{.name = trial.name});
    add_process(all, trial.rounds, outcome.result);
    trial.spent += outcome.elapsed;
    if (all.status != Status::measured) {
      std::erase(trial.players, side);
    }
  }
  ++trial.rounds;
}

}  // namespace

std::vector<std::size_t> RoundOrder::next(const std::vector<std::size_t>& sides, std::mt19937_64& random) {
  if (sides != sides_ || block_.empty()) {
    sides_ = sides;
    block_.clear();
    while (block_.size() < shortest_block) {
      std::vector<std::size_t> order = sides;
      std::ranges::shuffle(order, random);
      for (std::size_t i = 0; i < order.size(); ++i) {
        std::ranges::rotate(order, order.begin() + 1);
        block_.push_back(order);
        block_.emplace_back(order.rbegin(), order.rend());
      }
    }
    std::ranges::shuffle(block_, random);
  }
  std::vector<std::size_t> order = std::move(block_.back());
  block_.pop_back();
  return order;
}

const CaseResult* Trial::result(std::size_t side) const {
  const std::optional<CaseResult>& slot = results[side];
  return slot ? &*slot : nullptr;
}

Trial make_trial(const std::string& name, std::span<const Side> sides) {
  Trial trial{.name = name, .results = std::vector<std::optional<CaseResult>>(sides.size())};
  for (std::size_t side = 0; side < sides.size(); ++side) {
    if (const CaseInfo* info = sides[side].find(name); info != nullptr && info->skipped) {
      trial.results[side] = {.name = name, .status = Status::skipped, .reason = *info->skipped};
    } else if (info != nullptr) {
      trial.players.push_back(side);
    }
  }
  return trial;
}

void play_rounds(std::span<Trial> trials, std::span<Side> sides, const Schedule& schedule, std::mt19937_64& random) {
  while (true) {
    Schedule::Claim least;
    std::size_t next = 0;
    for (std::size_t i = 0; i < trials.size(); ++i) {
      const Schedule::Claim claim = trials[i].players.empty() ? std::nullopt : schedule.claim(i);
      if (claim && (!least || claim < least)) {
        least = claim;
        next = i;
      }
    }
    if (!least) {
      return;
    }
    play_round(trials[next], sides, schedule, random);
    schedule.after_round(next);
  }
}

}  // namespace vmcost::tool
