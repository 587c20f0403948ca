#include "tool/tracking/trend.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "text/wording.hpp"
#include "tool/comparison/row.hpp"
#include "tool/results/conditions.hpp"

namespace vmcost::tool {
namespace {

/// Absent where a disturbance spoiled it. A total is taken per round, so that a change of `--rounds` is no change.
std::optional<Estimate> figure_of(const CaseResult& entry, const Series& series) {
  const std::optional<Samples> samples = sound_rounds(entry, series.metric);
  if (!samples || (series.is_rate && entry.figure(schema::trials).value_or(0) <= 0)) {
    return std::nullopt;
  }
  if (series.is_rate) {
    return Estimate{samples->total() * 1e6 / entry.figure(schema::trials).value_or(1)};
  }
  return series.meaning().fold == schema::Fold::total
             ? Estimate{samples->total() / static_cast<double>(std::max<std::size_t>(samples->count(), 1))}
             : stored_estimate(*samples);
}

Series start_series(const CaseResult& entry, const std::string& metric) {
  return {.name = entry.name,
          .metric = metric,
          .origin = entry.origin,
          .is_rate = entry.meaning(metric).role == schema::Role::fault && entry.figure(schema::trials) > 0};
}

std::vector<Series> series_of(const Track& track, const Criteria& criteria) {
  std::map<std::pair<std::string_view, std::string>, Series> by_name;
  for (std::size_t run = 0; run < track.runs.size(); ++run) {
    for (const CaseResult& entry : track.runs[run]->cases) {
      if (entry.status != Status::measured || !criteria.filter.accepts(entry.name)) {
        continue;
      }
      for (const std::string& metric : criteria.metrics.among({&entry})) {
        Series& series = by_name.try_emplace({entry.name, metric}, start_series(entry, metric)).first->second;
        if (const auto figure = figure_of(entry, series); figure && std::isfinite(figure->value)) {
          series.runs.push_back(run);
          series.values.push_back(*figure);
        }
      }
    }
  }
  std::vector<Series> all;
  for (auto& [name, series] : by_name) {
    if (!series.values.empty()) {
      all.push_back(std::move(series));
    }
  }
  return all;
}

std::vector<Change> changes_of(const Course& course, const Series& series, const History& history,
                               const TrendRules& rules) {
  const std::vector<const Run*>& runs = history.track.runs;
  const schema::Counter meaning = rules.criteria.metrics.meaning(series.metric, series.origin);
  const auto is_expected = [&](std::size_t index) {
    return meaning.role == schema::Role::fault &&
           expects_faults(*runs[series.runs[index]]->find(series.name), series.metric);
  };
  std::vector<Change> changes;
  for (const Shift& shift : course.shifts) {
    const Verdict verdict = verdict_on_move(shift.after > shift.before, meaning);
    const bool is_neutral = verdict == Verdict::changed || (is_expected(shift.index - 1) && is_expected(shift.index));
    changes.push_back({shift, series.runs[shift.index - 1], series.runs[shift.index],
                       is_neutral ? std::nullopt : std::optional(verdict == Verdict::worse),
                       !history.retired && runs.size() - series.runs[shift.shown_at] <= rules.recent});
  }
  return changes;
}

bool is_retired(const Track& track, const std::vector<Track>& tracks, std::size_t recent) {
  const auto ended = track.runs.back()->context.time();
  return !track.stands_apart && std::ranges::any_of(tracks, [&](const Track& other) {
    return other.runs.size() >= recent && other.runs[other.runs.size() - recent]->context.time() > ended;
  });
}

/// Whether the track ends in the folder before the one that holds the newest run, which has then lost it.
bool was_left_out(const Track& track, const Track& newest) {
  const auto folder = [](const Track& of, std::size_t age) {
    return of.runs[of.runs.size() - 1 - age]->file.parent_path();
  };
  return newest.runs.size() > 1 && track.machine == newest.machine && folder(newest, 0) != folder(newest, 1) &&
         folder(track, 0) == folder(newest, 1);
}

Match latest_match(const Track& track, const Track& newest) {
  const auto end = track.runs.end() - (was_left_out(track, newest) ? 0 : 1);
  const auto begin = end - std::min<std::ptrdiff_t>(end - track.runs.begin(), remembered_runs);
  return {track.name, track.name, {begin, end}, {end, track.runs.end()}};
}

bool is_lost(const Comparison& row) { return row.verdict == Verdict::missing || row.verdict == Verdict::error; }

/// One run is no level. But a single broken guarantee is proof.
void heed_changes(Comparison& row, const Series& series) {
  if (std::ranges::any_of(series.changes, &Change::is_regression)) {
    row.verdict = Verdict::worse;
    row.guard = Guard::guarded;
    row.in_doubt = false;
  } else if (std::ranges::any_of(series.changes, &Change::is_open)) {
    withhold(row, "its change may be noise or drift");
    row.in_doubt = true;
  } else if (row.verdict == Verdict::worse && row.meaning().role != schema::Role::fault) {
    withhold(row, fmt::format("it takes {} runs in a row", lasting_runs));
  }
}

using RowKey = std::tuple<std::string_view, std::string_view, std::string_view>;

RowKey key_of(const Comparison& row) { return {row.candidate, row.name, row.metric}; }

/// Finds the changes of a series, and brings them to bear on its row, if `rows` have one. They are sorted by their
/// keys.
void examine(Series& series, const History& history, std::vector<Comparison>& rows, const TrendRules& rules) {
  const schema::Counter meaning = rules.criteria.metrics.meaning(series.metric, series.origin);
  const Course course = follow(series.values, meaning, rules.criteria, rules.recent);
  series.changes = changes_of(course, series, history, rules);
  for (Comparison& row :
       std::ranges::equal_range(rows, RowKey{history.track.name, series.name, series.metric}, {}, key_of)) {
    if (is_lost(row)) {
      continue;
    }
    const bool has_direction =
        meaning.better == schema::Direction::lower || meaning.better == schema::Direction::higher;
    // `compare` takes a recent shift among the earlier runs for noise, so the latest run is judged again without it.
    if (has_direction && meaning.role != schema::Role::fault && !course.usual.empty() &&
        series.runs.back() + 1 == history.track.runs.size()) {
      row.note.clear();
      judge_stored(row, course.usual, std::span(series.values).last(1), meaning, rules.criteria);
    }
    heed_changes(row, series);
  }
}

std::vector<std::string> obstacles_of(const std::vector<History>& histories, const Track& newest) {
  std::vector<std::string> young;
  std::vector<std::string> undecided;
  // A track that was tried once, long ago, says nothing about the latest runs.
  const Run* previous = newest.runs[std::max<std::size_t>(newest.runs.size(), 2) - 2];
  for (const auto& [track, retired, series] : histories) {
    if (track.runs.size() < fewest_runs && (track.runs.back() >= previous || track.stands_apart)) {
      young.push_back(fmt::format("{} has {}", track.name, track.runs.size()));
    }
    if (track.is_undecided) {
      undecided.push_back(track.name);
    }
  }
  std::vector<std::string> obstacles;
  if (!young.empty()) {
    obstacles.push_back(fmt::format("it takes {} runs to find a change, and {}", fewest_runs, listed(young)));
  }
  if (!undecided.empty()) {
    obstacles.push_back(
        fmt::format("only their paths tell {} apart, so they may be one history or several; examine each by itself, or "
                    "name their files alike",
                    listed(undecided)));
  }
  return obstacles;
}

}  // namespace

std::vector<const Comparison*> Trend::lost_in(const Track& track) const {
  std::vector<const Comparison*> rows;
  for (const Comparison& row : latest.comparisons) {
    if (row.candidate == track.name && is_lost(row) && (rows.empty() || rows.back()->name != row.name)) {
      rows.push_back(&row);
    }
  }
  return rows;
}

GateResult Trend::gate() const {
  GateResult result = apply_gate(latest);
  if (!obstacles.empty() && result.code != support::ExitCode::regression) {
    return {support::ExitCode::failed, {fmt::format("The gate cannot tell: {}.", fmt::join(obstacles, "; and "))}};
  }
  return result;
}

Trend find_trend(std::span<const Run> runs, const TrendRules& rules) {
  Trend trend;
  if (runs.empty()) {
    return trend;
  }
  const std::vector<Track> tracks = tracks_of(addresses_of(runs));
  const Track& newest = *std::ranges::max_element(tracks, {}, [](const Track& track) { return track.runs.back(); });
  std::vector<Match> matches;
  for (const Track& track : tracks) {
    trend.histories.push_back({track, is_retired(track, tracks, rules.recent), series_of(track, rules.criteria)});
    if (!trend.histories.back().retired) {
      matches.push_back(latest_match(track, newest));
    }
  }
  trend.latest = compare_matches(matches, rules.criteria);
  std::ranges::sort(trend.latest.comparisons, {}, key_of);
  for (History& history : trend.histories) {
    for (Series& series : history.series) {
      examine(series, history, trend.latest.comparisons, rules);
      trend.judged += series.values.size() >= fewest_runs ? 1U : 0U;
    }
  }
  trend.obstacles = obstacles_of(trend.histories, newest);
  return trend;
}

}  // namespace vmcost::tool
