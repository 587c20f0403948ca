// Several allocators in order, from the verdicts on every pair of them.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "schema/counters.hpp"

namespace vmcost::tool {

class MetricChoice;
struct Comparison;
struct CaseResult;
struct Run;

struct Standing {
  std::string label;
  /// The SPEC.
  std::string allocator;
  /// One more than the number of sides that were shown to be better. Sides with the same place are tied.
  std::size_t place = 1;
  /// The median of the ranked metric, of the time and of each key counter.
  std::map<std::string, double> figures;
  /// How many times worse its figure is than the best one. Absent where either is zero or below.
  std::optional<double> factor;
};

/// The sides of one case, by one metric.
struct Ranking {
  std::string name;
  std::string metric;
  /// The best first. A side that failed is left out.
  std::vector<Standing> standings;
  /// The shell line that runs the command under the winner. Empty for a tie, which recommends nothing.
  std::string exec;
  /// As in a Comparison.
  std::optional<schema::Unit> unit;

  schema::Unit figure_unit() const { return unit.value_or(schema::meaning_of(metric).unit); }
  bool is_tie() const { return standings.size() > 1 && standings[0].place == standings[1].place; }
};

struct Entrant {
  std::string label;
  std::string allocator;
  /// Null if it has no such case.
  const CaseResult* result = nullptr;
};

/// `pairs` are the verdicts on one case, for every pair of entrants. Gives a ranking for each metric that has a better
/// direction and could be judged on two sides. `command` is empty for a benchmark.
std::vector<Ranking> rank(const std::vector<Entrant>& entrants, const std::vector<Comparison>& pairs,
                          const MetricChoice& metrics, const std::vector<std::string>& command);

/// The rankings of every case that was measured apart for two or more of the allocators of one `vmcost run`.
std::vector<Ranking> rank_runs(std::span<const Run> runs);

}  // namespace vmcost::tool
