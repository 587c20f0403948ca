#include "tool/report/report.hpp"

#include <algorithm>
#include <functional>
#include <regex>
#include <set>

#include <fmt/format.h>

#include "text/wording.hpp"
#include "tool/report/anonymity.hpp"
#include "tool/report/comparison_plots.hpp"
#include "tool/topics/scorecard.hpp"
#include "tool/topics/topics.hpp"
#include "tool/tracking/trend_text.hpp"
#include "tool/views/comparison_view.hpp"
#include "tool/watch/summary.hpp"

namespace vmcost::tool {
namespace {

/// Whether most of the paths differ in their words, as `glibc.json` and `jemalloc.json` do, and not only in numbers,
/// dates and hashes. Runs that record their allocator or their commit need no guess, and are never rivals.
bool looks_like_rivals(const Track& track) {
  constexpr std::size_t most_rivals = 24;
  const auto is_labelled = [](const Run* run) {
    return run->context.find("allocator_label") || run->context.find("label.commit");
  };
  if (track.runs.size() > most_rivals || std::ranges::any_of(track.runs, is_labelled)) {
    return false;
  }
  const std::regex serial("[0-9a-f]*[0-9][0-9a-f]*", std::regex::icase);
  std::set<std::string> words;
  for (const Run* run : track.runs) {
    words.insert(std::regex_replace(run->file.string(), serial, ""));
  }
  return 2 * words.size() > track.runs.size() && words.size() > 1;
}

/// A series is shown by its latest run. Other runs are there to be looked at side by side, and each host among them is
/// a machine of its own.
void add_shown(std::vector<NamedRun>& shown, const Track& track, bool is_series) {
  for (const Run* run : std::span(track.runs).last(is_series ? 1 : track.runs.size())) {
    std::string machine = track.machine;
    const std::string host = run->context.find("host_name").value_or("");
    if (!is_series && !run->context.find("label.machine") && !machine.starts_with(host)) {
      machine = machine.empty() ? host : fmt::format("{}, {}", host, machine);
    }
    shown.push_back({is_series ? track.label : run->label(), run, machine});
  }
}

/// Gives runs of one name the first of these that tells them apart, and else a number.
void make_names_differ(std::vector<NamedRun>& shown) {
  using Detail = std::function<std::string(const NamedRun&)>;
  const auto recorded = [](std::string_view key) {
    return [key](const NamedRun& named) { return named.run->context.find(key).value_or(""); };
  };
  const std::vector<Detail> details{
      recorded("label.machine"), recorded("host_name"),
      &NamedRun::machine,        [](const NamedRun& named) { return named.run->file.stem().string(); },
      recorded("label.commit"),  recorded("date")};
  const std::vector<NamedRun> plain = shown;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    std::vector<NamedRun> namesakes = plain;
    std::erase_if(namesakes, [&](const NamedRun& other) { return other.name != plain[i].name; });
    const auto telling = std::ranges::find_if(details, [&](const Detail& detail) {
      std::set<std::string> values{""};
      return std::ranges::all_of(namesakes, [&](const NamedRun& other) { return values.insert(detail(other)).second; });
    });
    if (namesakes.size() > 1) {
      shown[i].name += fmt::format(" ({})", telling == details.end() ? std::to_string(i + 1) : (*telling)(plain[i]));
    }
  }
}

/// Chooses the runs to show side by side, and returns the histories that are to be plotted over time.
Trend arrange(Report& report, std::optional<Arrangement> arrangement) {
  // Two runs are a pair, which stand side by side; three begin to be a series.
  const bool is_history = arrangement == Arrangement::history;
  const std::size_t fewest_plotted = is_history ? 2 : 3;
  Trend trend = find_trend(report.runs, {});
  std::erase_if(trend.histories, [&](const History& history) {
    const Track& track = history.track;
    const bool is_long = track.runs.size() >= fewest_plotted;
    const bool are_rivals = arrangement ? !is_history : looks_like_rivals(track);
    const bool is_series = !are_rivals && (is_history ? is_long : track.runs.size() >= fewest_runs);
    add_shown(report.shown, track, is_series);
    if (!arrangement && is_long && are_rivals) {
      report.guess =
          "The files are shown side by side, because their names differ in more than numbers. If they are runs in "
          "time, add --as history.";
    } else if (!arrangement && is_series && !track.runs.front()->from_vmcost()) {
      report.guess = "The files are shown as runs in time. If they are rivals, add --as sides.";
    }
    if (are_rivals) {
      trend.judged -= static_cast<std::size_t>(std::ranges::count_if(
          history.series, [](const Series& series) { return series.values.size() >= fewest_runs; }));
    }
    return are_rivals || !is_long;
  });
  make_names_differ(report.shown);
  return trend;
}

/// The scorecard of each allocator's latest run.
Document scorecard_on(const std::string& machine, const std::vector<NamedRun>& shown) {
  std::vector<Run> runs;
  for (const NamedRun& named : shown) {
    if (named.machine == machine && named.run->from_vmcost()) {
      std::erase_if(runs, [&](const Run& earlier) { return earlier.label() == named.run->label(); });
      runs.push_back(*named.run);
    }
  }
  std::vector<std::string> labels(runs.size());
  std::ranges::transform(runs, labels.begin(), &Run::label);
  return scorecard(rank_runs(runs), labels);
}

void add_section(std::vector<Section>& sections, const std::string& id, std::string title, Document body) {
  const auto earlier = std::ranges::count_if(sections, [&](const Section& other) { return other.id.starts_with(id); });
  if (!body.empty()) {
    sections.push_back({earlier == 0 ? id : fmt::format("{}-{}", id, earlier + 1), std::move(title), std::move(body)});
  }
}

void add_machines(Report& report) {
  std::vector<std::string> machines;
  for (const NamedRun& named : report.shown) {
    if (std::ranges::count(machines, named.machine) == 0) {
      machines.push_back(named.machine);
    }
  }
  for (const std::string& machine : machines) {
    const std::string where = machines.size() > 1 && !machine.empty() ? " on " + machine : "";
    Rows own = report.rows;
    std::erase_if(own, [&](const Row& row) { return row.source->machine != machine; });
    Findings findings = findings_of(own);
    add_section(report.scorecards, "scorecard", "Scorecard" + where, scorecard_on(machine, report.shown));
    add_section(report.sections, "findings", "Findings" + where, std::move(findings.all));
    report.brief = std::move(findings.brief);
  }
}

std::string default_title(const std::vector<NamedRun>& shown, bool has_watches) {
  std::vector<std::string> labels;
  for (const NamedRun& named : shown) {
    const std::string label = named.run->from_vmcost() ? named.run->label() : named.name;
    if (std::ranges::find(labels, label) == labels.end()) {
      labels.push_back(label);
    }
  }
  if (labels.empty()) {
    return has_watches ? "What stalled the program" : "A/B comparison";
  }
  const std::string subject = labels.size() > 4 ? counted(labels.size(), "run") : listed(labels);
  const bool ours = std::ranges::all_of(shown, [](const NamedRun& named) { return named.run->from_vmcost(); });
  return (ours ? "Virtual memory costs under " : "Benchmark results: ") + subject;
}

}  // namespace

Report::Report(ReportInputs inputs) : aliases(anonymise(inputs)) {
  runs = std::move(inputs.runs);
  const Trend trend = arrange(*this, inputs.arrangement);
  rows = all_rows(shown);
  title = inputs.title.empty() ? default_title(shown, !inputs.watches.empty()) : inputs.title;

  for (const auto& [file, seen] : inputs.watches) {
    add_section(sections, "watch", "Stalls", watch::page_of(seen, file.filename()));
  }
  for (const auto& [file, set] : inputs.comparisons) {
    Document body = plots_of(set);
    append(body, describe(set));
    add_section(sections, "comparison", file.filename(), std::move(body));
    if (set.command != "run") {
      add_section(scorecards, "scorecard", "Scorecard of " + file.filename().string(), scorecard(set.rankings));
    }
  }
  add_section(sections, "over-time", "Over time", trend.histories.empty() ? Document() : describe(trend));
  add_machines(*this);
}

}  // namespace vmcost::tool
