// What `ab` and `compare` conclude. docs/comparing.md has the design.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "schema/counters.hpp"
#include "tool/comparison/ranking.hpp"
#include "tool/results/context.hpp"
#include "tool/stats/summary.hpp"
#include "vmcost/names.hpp"

namespace vmcost::tool {

enum class Verdict { worse, better, same, inconclusive, missing, added, error, skipped, changed };

constexpr std::array<Named<Verdict>, 9> names(Verdict /*tag*/) {
  return {{{Verdict::worse, "worse", "it moved the bad way, past the threshold and beyond the noise"},
           {Verdict::better, "better", "it moved the good way, past the threshold and beyond the noise"},
           {Verdict::changed, "changed", "as worse or better, but which way is good is not known"},
           {Verdict::same, "same", "the interval lies within the threshold"},
           {Verdict::inconclusive, "inconclusive", "too much noise or too few samples to say"},
           {Verdict::missing, "missing", "measured for the baseline only"},
           {Verdict::added, "new", "measured for the candidate only"},
           {Verdict::error, "error", "the measurement failed"},
           {Verdict::skipped, "skipped", "measured for neither side"}}};
}

/// Whether the gate would have noticed a metric doubling. The baseline alone decides that, so that a candidate cannot
/// escape by being noisy.
enum class Guard {
  /// There is nothing to guard: the figure is absent, below its floor, or has no bad direction.
  needless,
  too_noisy,
  guarded
};

/// One metric of one case, on two sides.
struct Comparison {
  std::string name;
  std::string metric;
  /// The sides' labels.
  std::string baseline;
  std::string candidate;
  Verdict verdict = Verdict::inconclusive;
  /// Candidate ÷ baseline. It, and either end of the interval, is infinite where the baseline is zero. Both are absent
  /// where a figure is negative.
  std::optional<double> ratio;
  std::optional<Interval> interval;
  /// Each side's median, in the metric's unit.
  std::optional<double> baseline_value;
  std::optional<double> candidate_value;
  /// Processes, rounds or earlier runs.
  std::size_t baseline_samples = 0;
  std::size_t candidate_samples = 0;
  /// Why there is no figure or no verdict, or why the figure may mislead.
  std::string note;
  schema::Origin origin = schema::Origin::vmcost;
  Guard guard = Guard::needless;
  /// The factor by which it is worse at most: the interval's bad end.
  std::optional<double> bound;
  /// It looks worse, and that cannot be told from noise or drift. No gate passes it.
  bool in_doubt = false;
  /// Of a figure that a command printed with a unit, which its name need not tell.
  std::optional<schema::Unit> unit;

  schema::Counter meaning() const {
    schema::Counter counter = schema::meaning_of(metric, origin);
    counter.unit = unit.value_or(counter.unit);
    return counter;
  }
  void add_note(std::string_view clause) { note.append(note.empty() ? "" : "; ").append(clause); }
  bool has_moved() const {
    return verdict == Verdict::worse || verdict == Verdict::better || verdict == Verdict::changed;
  }
  bool may_have_moved() const { return has_moved() || in_doubt; }
  /// The smallest change that the interval's width would have told from none, as 0.05 for 5%.
  std::optional<double> detectable() const;
};

/// One invocation of `ab` or `compare`.
struct ComparisonSet {
  std::string command;
  /// That none of its verdicts of a change is false.
  double confidence = 0;
  double threshold = 0;
  /// The candidate's environment.
  Context context;
  /// Sentences on the method and on what differs between the environments.
  std::vector<std::string> notes;
  std::vector<Comparison> comparisons;
  /// If the sides were ranked: one for each case and metric, with a case's leading metric first.
  std::vector<Ranking> rankings;
  /// For each candidate's label, the arguments with which `ab` would measure it against its baseline, but for a filter.
  std::map<std::string, std::vector<std::string>> retrials;

  /// Gives each metric's unit to its rows and its rankings.
  void set_units(const std::map<std::string, schema::Unit>& units);
};

/// The logarithm of after ÷ before. It is 0 for two figures that both lie under the floor, and huge but finite for a
/// ratio to or from zero. It never falls as `after` rises.
double log_ratio(double before, double after, double floor);

/// `worse`, `better` or `changed`, for a real move of a counter.
Verdict verdict_on_move(bool rose, const schema::Counter& meaning);

/// Gives a row its ratio, interval, bound and verdict. `shift` and `range` are logarithms, and `is_shown` says that the
/// shift lies beyond the noise.
void conclude(Comparison& row, double shift, std::optional<Interval> range, bool is_shown,
              const schema::Counter& meaning, double threshold);

}  // namespace vmcost::tool
