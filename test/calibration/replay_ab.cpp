// Replays recorded rounds through the real `ab`, on a simulated clock, so that a gate of three minutes takes a moment.
//
// usage: replay-ab A.json B.json SECONDS_PER_PROCESS TRIALS
//
// The files are those of `vmcost run --allocator A=glibc,B=glibc`. Each round of a replay draws one recorded pair of
// processes, and a coin decides which of the two is the candidate.
#include <algorithm>
#include <map>
#include <random>
#include <span>

#include <fmt/format.h>

#include "tool/ab/tournament.hpp"
#include "tool/comparison/gate.hpp"
#include "tool/results/folder.hpp"

namespace vmcost::tool {
namespace {

struct Recording {
  std::vector<Run> lanes;
  Seconds process{};
};

struct Slowdown {
  std::string name;
  std::string metric;
  double factor = 1;
};

/// Both sides have the same seed, so they draw the same round and opposite lanes.
class Replay : public Subject {
 public:
  Replay(const Recording& recording, std::size_t side, Slowdown slowdown, std::uint64_t seed, Seconds& clock)
      : recording_(recording), side_(side), slowdown_(std::move(slowdown)), random_(seed), clock_(clock) {
    for (const CaseResult& entry : recording.lanes.front().cases) {
      if (entry.status == Status::measured) {
        catalog_.cases.push_back({.name = entry.name});
      }
    }
  }

  const Catalog& catalog() const override { return catalog_; }
  Words command(const CaseInfo& info) const override { return {info.name}; }

  Outcome measure(const CaseInfo& info) override {
    const CaseResult& recorded = *recording_.lanes.at((random_() + side_) % 2).find(info.name);
    const std::size_t round = random_() % recorded.rounds();
    Outcome outcome{.result = {.name = info.name}, .elapsed = recording_.process};
    for (const auto& [metric, samples] : recorded.metrics) {
      if (const auto value = samples.in_round(round)) {
        const bool is_slowed = info.name == slowdown_.name && metric == slowdown_.metric;
        outcome.result.metrics[metric].values = {*value * (is_slowed ? slowdown_.factor : 1)};
      }
    }
    clock_ += recording_.process;
    return outcome;
  }

 private:
  const Recording& recording_;
  std::size_t side_;
  Slowdown slowdown_;
  std::mt19937_64 random_;
  Seconds& clock_;
  Catalog catalog_;
};

ComparisonSet replay(const Recording& recording, const Slowdown& slowdown, std::uint64_t seed, Seconds& clock) {
  std::vector<Side> sides;
  sides.push_back({"old", "", std::make_unique<Replay>(recording, 0, Slowdown(), seed, clock)});
  sides.push_back({"new", "", std::make_unique<Replay>(recording, 1, slowdown, seed, clock)});
  Design design{.criteria = {.threshold = 0.03, .confidence = 0.99}, .seed = seed, .elapsed = [&clock, start = clock] {
                  return clock - start;
                }};
  std::ranges::transform(sides[0].catalog().cases, std::back_inserter(design.cases), &CaseInfo::name);
  return run_tournament(design, sides);
}

void calibrate(const Recording& recording, std::uint64_t trials) {
  std::map<double, std::map<support::ExitCode, int>> codes;
  std::mt19937_64 random(1);
  double guarded_share = 0;
  Seconds unchanged_time{};
  Seconds other_time{};
  for (std::uint64_t trial = 0; trial < trials; ++trial) {
    ComparisonSet set = replay(recording, {}, random(), unchanged_time);
    ++codes[1][apply_gate(set).code];
    std::vector<Comparison>& times = set.comparisons;
    std::erase_if(times,
                  [](const Comparison& row) { return !row.meaning().is_time() || row.guard == Guard::needless; });
    const auto all = static_cast<double>(times.size());
    std::erase_if(times, [](const Comparison& row) { return row.guard != Guard::guarded; });
    guarded_share += static_cast<double>(times.size()) / all;
    for (const double factor : {1.25, 2.0}) {
      const Comparison& row = times.at(random() % std::max<std::size_t>(times.size(), 1));
      ++codes[factor][apply_gate(replay(recording, {row.name, row.metric, factor}, random(), other_time)).code];
    }
  }
  fmt::print("| One guarded time | Exit 0 | Exit 1 | Exit 3 |\n|---|---|---|---|\n");
  for (auto& [factor, counts] : codes) {
    using enum support::ExitCode;
    fmt::print("| × {} | {} | {} | {} |\n", factor, counts[done], counts[regression], counts[failed]);
  }
  const auto count = static_cast<double>(trials);
  fmt::print("{:.0f}% of the times were guarded, and an unchanged build took {:.0f} s.\n", 100 * guarded_share / count,
             unchanged_time.count() / count);
}

}  // namespace
}  // namespace vmcost::tool

int main(int argc, char** argv) try {
  using namespace vmcost::tool;
  const std::vector<std::string> words(argv, argv + argc);
  calibrate({read_runs({words.at(1), words.at(2)}, Damage::refused), Seconds(std::stod(words.at(3)))},
            std::stoull(words.at(4)));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\nusage: replay-ab A.json B.json SECONDS_PER_PROCESS TRIALS\n", error.what());
  return 2;
}
