// Where each metric of each case changed over a folder of runs, and what a gate makes of that.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tool/comparison/gate.hpp"
#include "tool/comparison/stored.hpp"
#include "tool/comparison/track.hpp"
#include "tool/tracking/shifts.hpp"

namespace vmcost::tool {

/// The fewest runs in which a change can be found.
inline constexpr std::size_t fewest_runs = 2 * lasting_runs;

struct TrendRules {
  Criteria criteria{.threshold = stored_threshold, .confidence = stored_confidence};
  /// A change is recent while the first run that showed it is among this many latest ones.
  std::size_t recent = 10;
};

struct Change : Shift {
  /// The last run before it and the first after, as indices into the track's runs.
  std::size_t previous_run = 0;
  std::size_t run = 0;
  /// Absent where neither direction is known to be the better one, and for faults that are expected.
  std::optional<bool> worse;
  bool recent = false;

  /// Absent for a change from zero, and where a figure is negative.
  std::optional<double> ratio() const {
    return before > 0 && after >= 0 ? std::optional(after / before) : std::nullopt;
  }
  /// Whether it keeps a gate from passing.
  bool is_open() const { return worse.value_or(false) && recent && lasts && !is_return; }
  bool is_regression() const { return is_open() && !in_doubt; }
};

struct Series {
  std::string name;
  std::string metric;
  schema::Origin origin = schema::Origin::vmcost;
  /// Whether the values are faults in a million trials. More trials then change nothing.
  bool is_rate = false;
  /// The runs that measured it undisturbed, as indices into the track's, and the figure from each.
  std::vector<std::size_t> runs;
  std::vector<Estimate> values;
  std::vector<Change> changes;

  schema::Counter meaning() const { return schema::meaning_of(metric, origin); }
};

struct History {
  Track track;
  /// Other tracks have long gone on without it, so that nothing in it is recent.
  bool retired = false;
  /// In the order of their names and metrics.
  std::vector<Series> series;
};

struct Trend {
  std::vector<History> histories;
  /// The series that are long enough to show a change.
  std::size_t judged = 0;
  /// The latest run of each track against those before it, as `compare` has it, but with `worse` for the regressions
  /// and for nothing else. A row's candidate is its track's name.
  ComparisonSet latest;
  /// Why no gate can pass, whatever the figures are. Each is a clause.
  std::vector<std::string> obstacles;

  /// One row for each case that failed in the track's latest run, or that it no longer has.
  std::vector<const Comparison*> lost_in(const Track& track) const;
  GateResult gate() const;
};

/// `runs` are oldest first, and must outlive the result. Throws InputError for a metric or a filter that no case has.
Trend find_trend(std::span<const Run> runs, const TrendRules& rules);

/// The file that `trend --json` writes.
std::string to_json(const Trend& trend);

}  // namespace vmcost::tool
