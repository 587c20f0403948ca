#include "tool/report/report.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include <fmt/format.h>

#include "tool/findings/general_findings.hpp"
#include "tool/text/wording.hpp"
#include "tool/topics/topics.hpp"

namespace vmcost::tool {
namespace {

/// A run that is shown, and the machine under whose heading its findings go.
struct Column {
  NamedRun named;
  std::string machine;
};

/// A series is shown by its latest run. Other runs are there to be looked at side by side, and each host among them is
/// a machine of its own.
void add_columns(std::vector<Column>& columns, const Track& track, bool is_series) {
  for (const Run* run : std::span(track.runs).last(is_series ? 1 : track.runs.size())) {
    std::string machine = track.machine;
    const std::string host = run->context.find("host_name").value_or("");
    if (!is_series && !run->context.find("label.machine") && !machine.starts_with(host)) {
      machine = machine.empty() ? host : fmt::format("{}, {}", host, machine);
    }
    columns.push_back({{is_series ? track.label : run->label(), run}, machine});
  }
}

/// Gives runs of one name the first of these that tells them apart.
void make_names_differ(std::vector<Column>& columns) {
  using Detail = std::function<std::string(const Column&)>;
  const auto recorded = [](std::string_view key) {
    return [key](const Column& column) { return column.named.run->context.find(key).value_or(""); };
  };
  const std::vector<Detail> details{
      recorded("label.machine"),
      recorded("host_name"),
      [](const Column& column) { return column.machine; },
      [](const Column& column) { return column.named.run->file.stem().string(); },
      [](const Column& column) { return column.named.run->file.parent_path().filename().string(); },
      [](const Column& column) { return column.named.run->file.string(); }};

  const std::vector<Column> plain = columns;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    std::vector<Column> namesakes = plain;
    std::erase_if(namesakes, [&](const Column& other) { return other.named.name != plain[i].named.name; });
    const auto telling = std::ranges::find_if(details, [&](const Detail& detail) {
      std::set<std::string> values{""};
      return std::ranges::all_of(namesakes, [&](const Column& other) { return values.insert(detail(other)).second; });
    });
    if (namesakes.size() > 1 && telling != details.end()) {
      columns[i].named.name += fmt::format(" ({})", (*telling)(plain[i]));
    }
  }
}

/// Allocators are compared only within a machine.
std::vector<FindingGroup> machine_findings(const std::vector<Column>& columns) {
  std::vector<FindingGroup> groups;
  for (const Column& first : columns) {
    if (std::ranges::find(groups, first.machine, &FindingGroup::heading) != groups.end()) {
      continue;
    }
    std::vector<NamedRun> runs;
    for (const Column& column : columns) {
      if (column.machine == first.machine) {
        runs.push_back(column.named);
      }
    }
    groups.push_back({first.machine, findings_of(runs)});
  }
  if (groups.size() == 1) {
    groups.front().heading.clear();
  }
  return groups;
}

/// Turns each track into columns, and keeps as histories only those that are to be plotted over time.
std::vector<Column> arrange(Report& report, std::optional<Arrangement> arrangement) {
  // Two runs are a pair, which the columns show; three begin to be a series.
  const bool is_history = arrangement == Arrangement::history;
  const std::size_t fewest_plotted = is_history ? 2 : 3;
  std::vector<Column> columns;
  std::erase_if(report.trend.histories, [&](const History& history) {
    const Track& track = history.track;
    const bool is_long = track.runs.size() >= fewest_plotted;
    const bool are_rivals = arrangement ? !is_history : looks_like_rivals(track);
    const bool is_series = !are_rivals && (is_history ? is_long : track.runs.size() >= fewest_runs);
    add_columns(columns, track, is_series);
    if (!arrangement && is_long && are_rivals) {
      report.guess =
          "The files are shown side by side, because their names differ in more than numbers. If they are runs in "
          "time, add --as history.";
    } else if (!arrangement && is_series && !track.runs.front()->from_vmcost()) {
      report.guess = "The files are shown as runs in time. If they are rivals, add --as sides.";
    }
    if (are_rivals) {
      report.trend.judged -= static_cast<std::size_t>(std::ranges::count_if(
          history.series, [](const Series& series) { return series.values.size() >= fewest_runs; }));
    }
    return are_rivals || !is_long;
  });
  make_names_differ(columns);
  return columns;
}

std::string default_title(const Report& report) {
  std::vector<std::string> labels;
  for (const NamedRun& named : report.runs) {
    const std::string label = named.run->from_vmcost() ? named.run->label() : named.name;
    if (std::ranges::find(labels, label) == labels.end()) {
      labels.push_back(label);
    }
  }
  if (labels.empty()) {
    return report.watches.empty() ? "A/B comparison" : "What stalled the program";
  }
  const std::string subject = labels.size() > 4 ? counted(labels.size(), "run") : listed(labels);
  const bool ours = std::ranges::all_of(report.runs, [](const NamedRun& named) { return named.run->from_vmcost(); });
  return (ours ? "Virtual memory costs under " : "Benchmark results: ") + subject;
}

}  // namespace

Report make_report(std::span<const Run> runs, std::vector<ComparisonFile> comparisons, std::string title,
                   std::vector<WatchFile> watches, std::optional<Arrangement> arrangement) {
  Report report{.title = std::move(title),
                .comparisons = std::move(comparisons),
                .watches = std::move(watches),
                .trend = find_trend(runs, {})};
  const std::vector<Column> columns = arrange(report, arrangement);
  std::ranges::transform(columns, std::back_inserter(report.runs), &Column::named);

  FindingGroup changes{.findings = findings_of(report.trend)};
  for (std::size_t i = 0; i < report.comparisons.size(); ++i) {
    std::ranges::move(findings_of(report.comparisons[i], i), std::back_inserter(changes.findings));
  }
  report.groups = machine_findings(columns);
  report.groups.insert(report.groups.begin(), std::move(changes));
  std::erase_if(report.groups, [](const FindingGroup& group) { return group.findings.empty(); });
  if (report.title.empty()) {
    report.title = default_title(report);
  }
  return report;
}

}  // namespace vmcost::tool
