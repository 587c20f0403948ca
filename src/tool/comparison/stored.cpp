#include "tool/comparison/stored.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "support/exit_code.hpp"
#include "text/wording.hpp"
#include "tool/comparison/row.hpp"
#include "tool/results/conditions.hpp"

namespace vmcost::tool {
namespace {

using Cases = std::vector<const CaseResult*>;

/// With fewer rounds or runs than this, nothing is known about a side's noise.
constexpr std::size_t enough_samples = 3;

/// What the runs of one side have in common, scaled by a sign so that more is worse.
struct Level {
  double centre = 0;
  /// The range of the runs' medians, and that of their rounds. The outermost run on each side is left out of both, so
  /// that no single run, however quiet or spiked, decides anything.
  Interval medians;
  Interval rounds;
  /// How far the runs' medians lie apart. Of three runs, it is the two that are nearest.
  double spread = 0;
  bool has_range = false;

  /// Twice as bad as a good round, which for a figure that should be high is half of it.
  double doubled() const { return std::max(2 * rounds.low, rounds.low / 2); }
};

Level level_of(std::span<const Estimate> runs, double sign) {
  std::vector<double> medians;
  std::vector<double> lows;
  std::vector<double> highs;
  for (const Estimate& run : runs) {
    const Interval range = run.interval.value_or(Interval{run.value, run.value});
    medians.push_back(sign * run.value);
    lows.push_back(std::min(sign * range.low, sign * range.high));
    highs.push_back(std::max(sign * range.low, sign * range.high));
  }
  for (std::vector<double>* values : {&medians, &lows, &highs}) {
    std::ranges::sort(*values);
  }
  // A long history has more than one bad day.
  const std::size_t first = runs.size() < 2 ? 0 : std::max<std::size_t>(1, runs.size() / 10);
  const std::size_t last = runs.size() - 1 - first;
  const double centre = median(medians);
  return {
      centre,
      {std::min(medians[first], centre), std::max(medians[last], centre)},
      {std::min(lows[first], centre), std::max(highs[last], centre)},
      runs.size() == 3 ? std::min(centre - medians[0], medians[2] - centre) : std::abs(medians[last] - medians[first]),
      runs.size() >= enough_samples || runs.back().interval.has_value()};
}

/// Of two runs, either may be the odd one. So a doubt is measured from the better, and a change must lie beyond both.
Level baseline_of(std::span<const Estimate> runs, double sign) {
  if (runs.size() != 2) {
    return level_of(runs, sign);
  }
  auto [better, worse] =
      std::ranges::minmax({level_of(runs.first(1), sign), level_of(runs.last(1), sign)}, {}, &Level::centre);
  better.rounds = {std::min(better.rounds.low, worse.rounds.low), std::max(better.rounds.high, worse.rounds.high)};
  return better;
}

/// How far an unchanged run may stray. It comes from the baseline alone, so that a slower round can never turn a
/// failure into a pass.
double margin_of(const Level& level, std::size_t runs, double floor, double confidence) {
  if (runs < enough_samples) {
    return floor;
  }
  // A new run strays the further beyond the earlier ones the fewer they are. A spread that is large already comes from
  // the machine's having two states, and not from a long tail, so it is not multiplied.
  const double stray = student_factor(confidence, std::max(static_cast<double>(runs) - 3, 1.0)) * level.spread;
  const double size = std::abs(level.medians.high);
  const double ample = std::max({floor, level.spread, std::min(stray, size / 4)});
  // Where so much would let a doubling through, less is allowed. That takes rounds, whose best has a head start.
  const double fair = std::max(floor, std::min(stray, size / 10));
  const double room = level.doubled() - level.medians.high;
  const bool has_rounds = level.rounds.low < level.medians.low;
  return has_rounds && room > fair ? std::clamp(room / 2, fair, ample) : ample;
}

/// One side's runs of one metric. Disturbed ones count only if there are no others.
struct Record {
  std::vector<Estimate> estimates;
  std::size_t samples = 0;
  bool is_disturbed = false;
};

Record record_of(const Cases& cases, std::string_view metric) {
  const auto is_sound = [&](const CaseResult* entry) { return sound_rounds(*entry, metric).has_value(); };
  Record runs{.is_disturbed = std::ranges::none_of(cases, is_sound)};
  for (const CaseResult* entry : cases) {
    if (const auto rounds = runs.is_disturbed ? *entry->find(metric) : sound_rounds(*entry, metric)) {
      runs.estimates.push_back(stored_estimate(*rounds));
      runs.samples = runs.estimates.size() > 1 ? runs.estimates.size() : rounds->count();
    }
  }
  return runs;
}

/// Drops the runs before the latest step that enough runs have kept to: older ones would pass a change off as noise.
void keep_present_level(std::vector<Estimate>& runs, double floor, double threshold) {
  for (std::size_t cut = runs.size() - std::min(runs.size(), enough_runs); cut >= enough_samples - 1; --cut) {
    const auto before = std::span(runs).first(cut).last(std::min(cut, enough_runs));
    const auto [old_low, old_high] = std::ranges::minmax(before, {}, &Estimate::value);
    const Interval now = level_of(std::span(runs).subspan(cut, enough_runs), 1).rounds;
    const double first = runs[cut].value;
    if (std::max(log_ratio(old_high.value, std::min(now.low, first), floor),
                 log_ratio(std::max(now.high, first), old_low.value, floor)) > 2 * std::log1p(threshold)) {
      runs.erase(runs.begin(), runs.begin() + static_cast<std::ptrdiff_t>(cut));
      return;
    }
  }
}

void judge_runs(Comparison& row, const Cases& baseline, const Cases& candidate, const schema::Counter& meaning,
                const Criteria& criteria) {
  Record before = record_of(baseline, row.metric);
  const Record after = record_of(candidate, row.metric);
  const std::size_t all = before.estimates.size();
  keep_present_level(before.estimates, meaning.floor, criteria.threshold);
  if (before.estimates.size() < all) {
    before.samples = before.estimates.size();
    row.note = fmt::format("against the {} runs since the baseline last shifted", before.samples);
  }
  judge_stored(row, before.estimates, after.estimates, meaning, criteria);
  row.baseline_samples = before.samples;
  row.candidate_samples = after.samples;
  note_disturbance(row, before.is_disturbed, after.is_disturbed);
}

Cases measuring(Cases cases, std::string_view metric) {
  std::erase_if(cases,
                [&](const CaseResult* entry) { return entry->status != Status::measured || !entry->find(metric); });
  return cases;
}

/// The widest range that the rounds of any one time have in these runs, as a logarithm.
double widest_swing(const std::vector<const Run*>& runs, const Criteria& criteria) {
  double widest = 0;
  for (const Run* run : runs) {
    for (const CaseResult& entry : run->cases) {
      for (const std::string& metric : criteria.metrics.among({&entry})) {
        const schema::Counter meaning = entry.meaning(metric);
        const auto range = estimate_of(*entry.find(metric), schema::Fold::median).interval;
        if (meaning.is_time() && range && std::max(range->low, meaning.floor) > 0) {
          widest = std::max(widest, log_ratio(std::max(range->low, meaning.floor), range->high, meaning.floor));
        }
      }
    }
  }
  return widest;
}

/// A few runs cannot show their drift. But a machine on which some time swings within a run can do as much to any time
/// between runs, to each of the two in its own direction.
void allow_for_drift(std::span<Comparison> rows, const Match& match, const Criteria& criteria) {
  const double swing = std::exp(widest_swing(match.baseline, criteria) + widest_swing(match.candidate, criteria));
  for (Comparison& row : rows) {
    if (row.has_moved() && row.meaning().is_time() && Interval{1 / swing, swing}.contains(row.ratio.value_or(0))) {
      withhold(row,
               fmt::format("drift could explain up to {:.3g}×, going by how far rounds of these runs swing", swing));
    }
  }
}

/// Only some cases can tell that they were disturbed. Where over a quarter of those were, they speak for their run.
bool was_disturbed(const Run* run) {
  const auto count = [&](bool answer) {
    return std::ranges::count_if(run->cases,
                                 [&](const CaseResult& it) { return test(schema::disturbed, it) == answer; });
  };
  return 3 * count(true) > count(false);
}

void allow_for_disturbance(std::span<Comparison> rows, const Match& match) {
  const bool in_baseline = std::ranges::all_of(match.baseline, was_disturbed);
  const bool in_candidate = std::ranges::all_of(match.candidate, was_disturbed);
  for (Comparison& row : rows) {
    if (row.ratio && row.meaning().is_time() && row.note.find(schema::disturbed.phrase) == std::string::npos) {
      note_disturbance(row, in_baseline, in_candidate);
    }
  }
}

/// The latest of the candidate's results, unless an earlier one broke a guarantee more often.
const CaseResult* speaker(const Cases& candidate, std::string_view metric) {
  if (candidate.empty()) {
    return nullptr;
  }
  const CaseResult* chosen = candidate.back();
  for (const CaseResult* entry : measuring(candidate, metric)) {
    if (entry->meaning(metric).role == schema::Role::fault && chosen->find(metric) != nullptr &&
        entry->figure(metric) > chosen->figure(metric)) {
      chosen = entry;
    }
  }
  return chosen;
}

void add_rows(std::vector<Comparison>& rows, const Match& match, const CaseHistory& history, const Criteria& criteria) {
  const CaseResult* baseline = history.current_baseline();
  const CaseResult* candidate = history.candidate.empty() ? nullptr : history.candidate.back();
  for (const std::string& metric : criteria.metrics.rows_for(baseline, candidate)) {
    rows.push_back(judge_row(
        {std::string(history.name), metric, match.baseline_label, match.candidate_label}, baseline,
        speaker(history.candidate, metric), criteria, [&](Comparison& row, const schema::Counter& meaning) {
          judge_runs(row, measuring(history.baseline, metric), measuring(history.candidate, metric), meaning, criteria);
        }));
  }
}

std::vector<std::string> retrial_of(const Match& match, const Criteria& criteria) {
  const auto before = match.baseline.back()->context.find("allocator_spec");
  const auto after = match.candidate.back()->context.find("allocator_spec");
  std::vector<std::string> words{"--binary", "OLD_BUILD", "--binary", "NEW_BUILD"};
  if (before && after && before != after) {
    words = {"--allocator", *before + ',' + *after};
  } else if (after) {
    words.insert(words.end(), {"--allocator", *after});
  }
  if (const std::string metrics = criteria.metrics.text(); !metrics.empty()) {
    words.insert(words.end(), {"--metric", metrics});
  }
  words.insert(words.end(), {"--threshold", fmt::format("{:g}%", 100 * criteria.threshold), "--fail-on-regression"});
  return words;
}

void add_once(std::vector<std::string>& notes, std::string note) {
  if (std::ranges::find(notes, note) == notes.end()) {
    notes.push_back(std::move(note));
  }
}

void note_environments(std::vector<std::string>& notes, const Match& match) {
  constexpr std::size_t longest_value = 120;
  for (const ContextChange& change : context_changes(match.baseline.back()->context, match.candidate.back()->context)) {
    const std::string before = change.before.value_or("not recorded");
    const std::string after = change.after.value_or("not recorded");
    if (std::max(before.size(), after.size()) > longest_value) {
      add_once(notes, fmt::format("The environments differ in {}.", change.key));
    } else if (change.key != "allocator_label") {
      add_once(notes, fmt::format("The environments differ in {}: {} → {}", change.key,
                                  before.empty() ? "none" : before, after.empty() ? "none" : after));
    }
  }
}

/// Whether they are two allocators' files of one `vmcost run`.
bool took_turns(const Run& one, const Run& other) {
  return one.from_vmcost() && one.label() != other.label() && one.context.time() &&
         one.context.time() == other.context.time();
}

void add_match(ComparisonSet& set, const Match& match, const Criteria& criteria) {
  const std::size_t first_row = set.comparisons.size();
  std::size_t earlier_runs = 0;
  std::size_t retired = 0;
  for (const CaseHistory& history : case_histories(match)) {
    if (history.retired) {
      ++retired;
    } else if (criteria.filter.accepts(history.name)) {
      earlier_runs = std::max(earlier_runs, history.baseline.size());
      add_rows(set.comparisons, match, history, criteria);
    }
  }
  if (retired > 0) {
    set.notes.push_back(
        fmt::format("Cases of '{}' left out, as neither the new run nor the latest earlier one has them: {}.",
                    match.baseline_label, retired));
  }
  if (earlier_runs > 0 && !match.candidate.empty()) {
    allow_for_disturbance(std::span(set.comparisons).subspan(first_row), match);
    if (earlier_runs >= enough_runs) {
      add_once(set.notes, fmt::format("The noise is the spread between {} earlier runs.", earlier_runs));
    } else if (!took_turns(*match.baseline.back(), *match.candidate.back())) {
      allow_for_drift(std::span(set.comparisons).subspan(first_row), match, criteria);
      add_once(set.notes, fmt::format("{} cannot tell drift from change. On a noisy machine, gate with 'vmcost ab', or "
                                      "against a folder of ten earlier runs.",
                                      counted(earlier_runs, "stored run")));
    }
    note_environments(set.notes, match);
    set.retrials[match.candidate_label] = retrial_of(match, criteria);
  }
}

}  // namespace

Estimate stored_estimate(const Samples& rounds) {
  const Estimate run = estimate_of(rounds, schema::Fold::median);
  return rounds.count() < enough_samples ? Estimate{run.value} : run;
}

void judge_stored(Comparison& row, std::span<const Estimate> earlier, std::span<const Estimate> candidate,
                  const schema::Counter& meaning, const Criteria& criteria) {
  const double sign = meaning.better == schema::Direction::higher ? -1 : 1;
  const Level before = baseline_of(earlier, sign);
  const Level after = level_of(candidate, sign);
  const bool has_history = earlier.size() >= enough_samples;
  const bool has_noise = before.has_range && (has_history || after.has_range);
  const double margin = margin_of(before, earlier.size(), meaning.floor, criteria.confidence);
  const auto shift = [&](double from, double to) { return log_ratio(sign * from, sign * to, meaning.floor); };

  row.baseline_value = sign * before.centre;
  row.candidate_value = sign * after.centre;
  row.baseline_samples = earlier.size();
  row.candidate_samples = candidate.size();
  // A history's range already holds what one run's rounds do.
  const Interval own = has_history ? Interval{after.centre, after.centre} : after.rounds;
  const auto [low, high] = std::minmax({shift(before.rounds.high, own.low), shift(before.rounds.low, own.high)});
  const double apart = std::max(after.rounds.low - before.rounds.high, before.rounds.low - after.rounds.high);
  conclude(row, shift(before.centre, after.centre), has_noise ? std::optional(Interval{low, high}) : std::nullopt,
           has_noise && apart > margin, meaning, criteria.threshold);
  if (!has_noise) {
    row.add_note(fmt::format("an interval needs {} repetitions a side", enough_samples));
  }

  const double limit = before.medians.high + margin;
  const bool is_steady = has_noise && before.doubled() > (has_history ? limit : before.rounds.high + meaning.floor);
  row.guard = is_steady ? Guard::guarded : Guard::too_noisy;
  row.guard = std::abs(before.centre) <= meaning.floor ? Guard::needless : row.guard;

  // Noise excuses a loss only so far: not if the whole interval is past the threshold, nor if the best round, which
  // noise has touched the least, is past the margin, nor if the loss is gross.
  const double least = std::log1p(criteria.threshold);
  const double loss = sign * shift(before.centre, after.centre);
  const double gross = has_history ? std::log(is_steady ? 2 : 5) : least;
  row.in_doubt = row.verdict == Verdict::inconclusive && loss > least &&
                 (std::min(sign * low, sign * high) > least || after.rounds.low > limit ||
                  (loss >= gross && after.centre > before.centre + meaning.floor));
}

Comparison compare_rounds(const CaseResult& baseline, const CaseResult& candidate, std::string_view metric) {
  const Criteria criteria{.threshold = stored_threshold, .confidence = stored_confidence};
  return judge_row({candidate.name, std::string(metric)}, &baseline, &candidate, criteria,
                   [&](Comparison& row, const schema::Counter& meaning) {
                     judge_runs(row, {&baseline}, {&candidate}, meaning, criteria);
                   });
}

ComparisonSet compare_matches(std::span<const Match> matches, const Criteria& criteria) {
  ComparisonSet set{"compare", criteria.confidence, criteria.threshold};
  std::set<std::string> metrics;
  for (const Match& match : matches) {
    add_match(set, match, criteria);
    for (const auto* runs : {&match.baseline, &match.candidate}) {
      for (const Run* run : *runs) {
        for (const CaseResult& entry : run->cases) {
          std::ranges::for_each(entry.metrics, [&](const auto& metric) { metrics.insert(metric.first); });
        }
      }
    }
  }
  criteria.metrics.require_present(metrics);
  if (set.comparisons.empty() && !criteria.filter.pattern().empty()) {
    throw support::InputError(fmt::format("--filter: '{}' leaves no case to compare", criteria.filter.pattern()));
  }
  return set;
}

ComparisonSet compare_stored(const StoredRuns& baseline, const StoredRuns& candidate, const Criteria& criteria) {
  std::vector<std::string> notes;
  ComparisonSet set = compare_matches(match_runs(baseline, candidate, notes), criteria);
  set.notes.insert(set.notes.begin(), notes.begin(), notes.end());
  set.context = candidate.runs.back().context;
  return set;
}

}  // namespace vmcost::tool
