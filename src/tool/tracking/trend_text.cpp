#include "tool/tracking/trend_text.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "schema/case_name.hpp"
#include "text/wording.hpp"

namespace vmcost::tool {
namespace {

using nlohmann::json;

/// The run's commit, or else as much of its path as differs within its track.
std::string run_name(const Track& track, std::size_t index) {
  const Run& run = *track.runs[index];
  if (const auto commit = run.context.find("label.commit")) {
    return "commit " + *commit;
  }
  const std::filesystem::path& other = track.runs[index == 0 ? track.runs.size() - 1 : index - 1]->file;
  const bool has_own_name = other.filename() != run.file.filename();
  return "run " + (has_own_name ? run.file : run.file.parent_path()).filename().string();
}

std::string levels_text(const Series& series, double before, double after) {
  const schema::Unit unit = series.meaning().unit;
  return fmt::format("{} to {}{}{}", readable(unit, before), readable(unit, after),
                     series.is_rate ? " in a million trials" : "",
                     before > 0 && after > 0 ? fmt::format(" ({})", as_factor(after / before)) : "");
}

/// It says why a worsening fails no gate.
std::string verdict_of(const Change& change) {
  if (change.worse != true) {
    return change.worse ? "better" : "changed";
  }
  if (change.is_return) {
    return "back as before";
  }
  if (!change.lasts) {
    return "worse, undone";
  }
  if (!change.recent) {
    return "worse, old";
  }
  return change.in_doubt ? "worse, in doubt" : "regression";
}

struct Item {
  const Track* track;
  const Series* series;
  const Change* change;
};

json plot_of(const Track& track, const Series& series) {
  json changes = json::array();
  for (const Change& change : series.changes) {
    changes.push_back({{"run", change.run},
                       {"is_creep", change.is_creep},
                       {"text", levels_text(series, change.before, change.after) + ", " + verdict_of(change)}});
  }
  std::vector<double> values(series.values.size());
  std::ranges::transform(series.values, values.begin(), &Estimate::value);
  return {{"track", harmless(track.name)},
          {"name", harmless(schema::short_name(series.name))},
          {"metric", harmless(series.metric) + (series.is_rate ? " in a million trials" : "")},
          {"unit", unit_name(series.meaning().unit)},
          {"runs", series.runs},
          {"values", values},
          {"changes", changes}};
}

/// With `has_menu` the reader chooses one of the series, and otherwise sees them all.
Figure figure_of(const std::vector<Item>& items, bool has_menu) {
  json data{{"has_menu", has_menu}, {"runs", json::object()}, {"series", json::array()}};
  for (const auto& [track, series, change] : items) {
    data["series"].push_back(plot_of(*track, *series));
    json& runs = data["runs"][harmless(track->name)];
    for (std::size_t i = runs.size(); i < track->runs.size(); ++i) {
      runs.push_back({{"name", harmless(run_name(*track, i))},
                      {"date", harmless(track->runs[i]->context.find("date").value_or(""))}});
    }
  }
  return {"history", has_menu ? "Every series" : "Run by run",
          "Runs are in the order of their dates. An upright line stands before the first run of a new level.",
          data.dump(-1, ' ', false, json::error_handler_t::replace)};
}

/// In the order in which they are told.
enum class Kind { regression, slowdown, other };

Kind kind_of(const Change& change) {
  if (change.is_regression()) {
    return Kind::regression;
  }
  return change.worse == true && !change.is_return ? Kind::slowdown : Kind::other;
}

std::vector<std::string> environment_notes(const std::vector<Item>& items) {
  constexpr std::size_t longest_value = 60;
  std::set<std::string> parts;
  for (const auto& [track, series, change] : items) {
    for (const auto& [key, before, after] :
         context_changes(track->runs[change->previous_run]->context, track->runs[change->run]->context)) {
      const std::string move = fmt::format("{} to {}", before.value_or("(none)"), after.value_or("(none)"));
      parts.insert(move.size() > 2 * longest_value ? key : fmt::format("{}: {}", key, move));
    }
  }
  return parts.empty() ? std::vector<std::string>()
                       : std::vector{fmt::format("Changed there: {}.", fmt::join(parts, "; "))};
}

Table table_of(const Trend& trend, const std::string& figures, const std::string& last) {
  Table table{
      .columns = {
          {"case"}, {.heading = "metric", .keep_whole = true}, {.heading = figures, .keep_whole = true}, {last}}};
  if (trend.histories.size() > 1) {
    table.columns.push_back({"runs of"});
  }
  return table;
}

void add_row(Table& table, const Track& track, std::vector<std::string> cells) {
  cells.push_back(track.name);
  cells.resize(table.columns.size());
  table.rows.push_back(std::move(cells));
}

/// `items` are of one kind, and are all steps at one commit or all creeps.
Finding finding_of(const Trend& trend, std::vector<Item> items) {
  constexpr std::size_t most_shown = 8;
  std::ranges::sort(items, {}, [](const Item& item) {
    return std::tuple(-std::abs(log_ratio(item.change->before, item.change->after, 0)), item.track, item.series,
                      item.change);
  });
  const Item& first = items.front();
  const Kind kind = kind_of(*first.change);
  const auto date = first.track->runs[first.change->run]->context.find("date");
  const std::string where = first.change->is_creep ? "little by little, over many runs"
                                                   : fmt::format("at {}{}", run_name(*first.track, first.change->run),
                                                                 date ? ", of " + *date : "");
  Finding finding{.topic = kind == Kind::regression ? "Regression" : "Change",
                  .sentence = fmt::format("{} {} {}.", counted(items.size(), "metric"),
                                          kind == Kind::other ? "moved" : "got worse", where),
                  .table = table_of(trend, "change", "verdict"),
                  .notes = first.change->is_creep ? std::vector<std::string>() : environment_notes(items)};
  if (kind != Kind::regression && items.size() > most_shown) {
    finding.notes.push_back(fmt::format("These are the {} largest; 'vmcost trend --json' lists all.", most_shown));
    items.resize(most_shown);
  }
  std::set<std::string> unknown;
  for (const auto& [track, series, change] : items) {
    add_row(finding.table, *track,
            {std::string(schema::short_name(series->name)), series->metric,
             levels_text(*series, change->before, change->after), verdict_of(*change)});
    if (!change->worse && series->meaning().role != schema::Role::fault && unknown.insert(series->metric).second) {
      finding.notes.push_back(
          fmt::format("To say which way is better, give --metric {0}:lower or --metric {0}:higher.", series->metric));
    }
  }
  if (kind != Kind::other) {
    items.resize(std::min(items.size(), most_shown));
    finding.figures.push_back(figure_of(items, false));
  }
  return finding;
}

/// What the latest runs show by themselves: a case that is lost, a doubt, or a guarantee that was broken.
void add_latest(Document& document, const Trend& trend) {
  Table table = table_of(trend, "latest run", "cause");
  for (const History& history : trend.histories) {
    for (const Comparison* row : trend.lost_in(history.track)) {
      add_row(table, history.track,
              {std::string(schema::short_name(row->name)), row->metric, std::string(name_of(row->verdict)), row->note});
    }
    std::set<std::pair<std::string_view, std::string_view>> told;
    for (const Series& series : history.series) {
      if (std::ranges::any_of(series.changes, &Change::is_open)) {
        told.emplace(series.name, series.metric);
      }
    }
    for (const Comparison& row : trend.latest.comparisons) {
      const bool is_broken = row.verdict == Verdict::worse && row.meaning().role == schema::Role::fault;
      if (row.candidate == history.track.name && (row.in_doubt || is_broken) &&
          !told.contains({row.name, row.metric})) {
        add_row(table, history.track,
                {std::string(schema::short_name(row.name)), row.metric,
                 levels_text({.metric = row.metric, .origin = row.origin}, row.baseline_value.value_or(0),
                             row.candidate_value.value_or(0)),
                 is_broken ? "a guarantee was broken" : row.note});
      }
    }
  }
  if (!table.rows.empty()) {
    document.emplace_back(Finding{
        .topic = "Latest run",
        .sentence = fmt::format("In the latest run, {} {} worse or could not be measured.",
                                counted(table.rows.size(), "metric"), table.rows.size() == 1 ? "looks" : "look"),
        .table = std::move(table)});
  }
}

std::string extent_of(const Trend& trend) {
  std::vector<std::string> tracks;
  tracks.reserve(trend.histories.size());
  for (const auto& [track, retired, series] : trend.histories) {
    tracks.push_back(fmt::format("{} of {}{}", counted(track.runs.size(), "run"), track.name,
                                 retired ? " (none of them recent)" : ""));
  }
  return fmt::format("{} series could be followed, through {}. The threshold is {:g}%.", trend.judged, listed(tracks),
                     100 * trend.latest.threshold);
}

}  // namespace

Document describe(const Trend& trend) {
  std::map<std::pair<Kind, std::string>, std::vector<Item>> groups;
  std::vector<Item> all;
  for (const auto& [track, retired, its_series] : trend.histories) {
    for (const Series& series : its_series) {
      all.push_back({&track, &series, nullptr});
      for (const Change& change : series.changes) {
        groups[{kind_of(change), change.is_creep ? "" : run_name(track, change.run)}].push_back(
            {&track, &series, &change});
      }
    }
  }
  // Of one kind, the latest comes first.
  std::map<Kind, std::multimap<const Run*, Finding, std::greater<>>> findings;
  for (const auto& [key, items] : groups) {
    findings[key.first].emplace(items[0].track->runs[items[0].change->run], finding_of(trend, items));
  }
  Document document;
  for (const Kind kind : {Kind::regression, Kind::slowdown, Kind::other}) {
    for (auto& [run, finding] : findings[kind]) {
      document.emplace_back(std::move(finding));
    }
    if (kind == Kind::regression) {
      add_latest(document, trend);
    }
  }
  document.emplace_back(Paragraph{(groups.empty() ? "No lasting change was found. " : "") + extent_of(trend)});
  for (const std::string& obstacle : trend.obstacles) {
    document.emplace_back(Note{fmt::format("Not all could be judged: {}.", obstacle)});
  }
  if (!all.empty()) {
    document.emplace_back(figure_of(all, true));
  }
  return document;
}

}  // namespace vmcost::tool
