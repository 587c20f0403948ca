#include "tool/views/comparison_view.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "schema/case_name.hpp"
#include "schema/command.hpp"
#include "text/wording.hpp"

namespace vmcost::tool {
namespace {

using Comparisons = std::vector<const Comparison*>;

/// Whether it is better said in percent. What would round to +100% or -50% is not.
bool is_modest(double ratio) { return ratio > 0.505 && ratio < 1.995; }

std::string percent_text(double ratio) {
  const double percent = std::round((ratio - 1) * 1000) / 10;
  return percent == 0 ? "0%" : fmt::format("{:+.{}f}%", percent, std::abs(percent) < 10 ? 1 : 0);
}

bool is_under_floor(const Comparison& row) {
  const double floor = row.meaning().floor;
  return floor > 0 && row.ratio == 1 && std::max(row.baseline_value, row.candidate_value) <= floor;
}

bool needs_a_look(const Comparison& row) {
  return row.in_doubt ||
         (row.verdict != Verdict::same && row.verdict != Verdict::inconclusive && row.verdict != Verdict::skipped);
}

std::string verdict_text(const Comparison& row) {
  return fmt::format("{}{}{}", name_of(row.verdict), row.in_doubt ? ", in doubt" : "",
                     row.guard == Guard::too_noisy && row.interval && !needs_a_look(row) ? ", unguarded" : "");
}

std::vector<Comparisons> by_sides(const ComparisonSet& set) {
  std::vector<Comparisons> groups;
  for (const Comparison& row : set.comparisons) {
    const auto group = std::ranges::find_if(groups, [&](const Comparisons& rows) {
      return rows.front()->baseline == row.baseline && rows.front()->candidate == row.candidate;
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(&row);
  }
  return groups;
}

/// In a flat table a case takes one line. Otherwise its name stands above its metrics.
Table comparison_table(const Comparisons& rows, bool is_flat) {
  constexpr std::size_t widest_label = 12;
  const Comparison& first = *rows.front();
  const bool labels_fit =
      first.baseline != first.candidate && std::max(first.baseline.size(), first.candidate.size()) <= widest_label;
  Table table{.columns = {{is_flat ? first.metric : "metric"},
                          {labels_fit ? first.baseline : "baseline", Align::right},
                          {labels_fit ? first.candidate : "candidate", Align::right},
                          {"change", Align::right},
                          {"interval", Align::right},
                          {"verdict"}},
              .indent = 2};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Comparison& row = *rows[i];
    const std::string name(schema::short_name(row.name));
    if (!is_flat && (i == 0 || row.name != rows[i - 1]->name)) {
      table.captions[i] = name;
    }
    const auto value = [&](std::optional<double> figure) {
      return figure ? readable(row.meaning().unit, *figure) : "-";
    };
    table.rows.push_back({is_flat ? name : row.metric, value(row.baseline_value), value(row.candidate_value),
                          change_text(row), interval_text(row), verdict_text(row)});
    if (needs_a_look(row)) {
      table.stressed.emplace(i, table.columns.size() - 1);
    }
  }
  return table;
}

void add_pair(Document& document, Comparisons rows, bool is_whole) {
  constexpr std::size_t short_table = 30;
  const Comparison& first = *rows.front();
  document.emplace_back(Heading{first.baseline == first.candidate
                                    ? first.baseline
                                    : fmt::format("{} against {}", first.candidate, first.baseline)});
  std::set<std::string_view> notable;
  for (const Comparison* row : rows) {
    if (needs_a_look(*row)) {
      notable.insert(row->name);
    }
  }
  const auto is_notable = [&](const Comparison* row) { return notable.contains(row->name); };
  Comparisons rest;
  std::ranges::remove_copy_if(rows, std::back_inserter(rest), is_notable);
  const std::size_t left_out = is_whole || rows.size() <= short_table ? 0 : rest.size();
  std::erase_if(rows, std::not_fn(is_notable));
  if (left_out == 0) {
    rows.insert(rows.end(), rest.begin(), rest.end());
  }
  if (!rows.empty()) {
    const bool has_one_metric = std::ranges::count(rows, rows.front()->metric, &Comparison::metric) == std::ssize(rows);
    const Table table = comparison_table(rows, has_one_metric);
    document.emplace_back(natural_width(table) <= page_width ? table : comparison_table(rows, false));
  }
  if (left_out > 0) {
    document.emplace_back(Note{fmt::format("Left out, as no change was shown: {}.", counted(left_out, "row"))});
  }
}

/// The rows' notes, each once, with the cases that it concerns.
void add_notes(Document& document, const ComparisonSet& set) {
  std::map<std::string_view, std::set<std::string_view>> cases;
  for (const Comparison& row : set.comparisons) {
    if (!row.note.empty()) {
      cases[row.note].insert(schema::short_name(row.name));
    }
  }
  for (const auto& [note, names] : cases) {
    document.emplace_back(Note{fmt::format(
        "Note: {} ({})", note, names.size() == 1 ? std::string(*names.begin()) : counted(names.size(), "case"))});
  }
  const auto does_not_divide = [](const Comparison& row) {
    const double quotient = row.candidate_value.value_or(0) / row.baseline_value.value_or(0);
    return row.has_moved() && std::isnormal(quotient) && std::abs((row.ratio.value_or(quotient) / quotient) - 1) > 0.03;
  };
  if (set.command == "ab" && std::ranges::any_of(set.comparisons, does_not_divide)) {
    document.emplace_back(Note{"A change is taken round by round, and each side's figure is its own median."});
  }
  for (const std::string& note : set.notes) {
    document.emplace_back(Note{note});
  }
}

std::string verdict_counts(const ComparisonSet& set) {
  std::vector<std::string> counts;
  for (const Named<Verdict>& verdict : names(Verdict{})) {
    if (const auto count = std::ranges::count(set.comparisons, verdict.value, &Comparison::verdict); count > 0) {
      counts.push_back(fmt::format("{} {}", count, verdict.name));
    }
  }
  return fmt::format("{}. The threshold is {:g}%, and the confidence {:g}%.",
                     counts.empty() ? "No cases" : fmt::format("{}", fmt::join(counts, ", ")), set.threshold * 100,
                     set.confidence * 100);
}

/// Beside what was ranked stand the time and the memory, which a win is most often paid with.
Table places_table(std::span<const Ranking> rankings) {
  const std::vector<Standing>& standings = rankings.front().standings;
  std::vector<std::string> metrics;
  std::ranges::transform(rankings, std::back_inserter(metrics), &Ranking::metric);
  for (const auto& [metric, figure] : standings.front().figures) {
    const bool is_price = metric == schema::real_time || schema::meaning_of(metric).unit == schema::Unit::bytes;
    if (is_price && std::ranges::count(metrics, metric) == 0) {
      metrics.push_back(metric);
    }
  }
  Table table{.columns = {{.heading = "place", .keep_whole = true}, {"side"}}};
  for (const std::string& metric : metrics) {
    table.columns.push_back({metric, Align::right});
  }
  for (const Standing& side : standings) {
    const bool is_tied = std::ranges::count(standings, side.place, &Standing::place) > 1;
    auto& cells =
        table.rows.emplace_back(std::vector{fmt::format("{}{}", side.place, is_tied ? " (tie)" : ""), side.label});
    for (const std::string& metric : metrics) {
      const auto figure = side.figures.find(metric);
      const auto ranked = std::ranges::find(rankings, metric, &Ranking::metric);
      const schema::Unit unit = ranked != rankings.end() ? ranked->figure_unit() : schema::meaning_of(metric).unit;
      cells.push_back(figure == side.figures.end() ? "-" : readable(unit, figure->second));
    }
  }
  return table;
}

std::string outcome_of(const Ranking& ranking) {
  std::vector<std::string> leaders;
  for (const Standing& side : ranking.standings) {
    if (side.place == ranking.standings.front().place) {
      leaders.push_back(side.label);
    }
  }
  const std::string what = fmt::format("{} in {}", ranking.metric, schema::short_name(ranking.name));
  if (leaders.size() == ranking.standings.size()) {
    return fmt::format("It is a tie: no side was shown to have a better {}.", what);
  }
  return fmt::format("{} {} the best {}.", listed(leaders), leaders.size() == 1 ? "has" : "tie for", what);
}

/// `rankings` are those of one case.
text::Finding ranking_finding(std::span<const Ranking> rankings) {
  const Ranking& lead = rankings.front();
  text::Finding finding{.topic = "Ranking", .sentence = outcome_of(lead), .table = places_table(rankings)};
  if (lead.is_tie()) {
    return finding;
  }
  const std::string& winner = lead.standings.front().label;
  std::vector<std::string> prices;
  for (const Ranking& other : rankings.subspan(1)) {
    const auto side = std::ranges::find(other.standings, winner, &Standing::label);
    if (side != other.standings.end() && side->place > 1) {
      prices.push_back(other.metric + (side->factor ? fmt::format(" ({})", times(side->factor.value_or(1))) : ""));
    }
  }
  if (!prices.empty()) {
    finding.notes.push_back(fmt::format("Its price: it is behind the best in {}.", listed(prices)));
  }
  if (!lead.exec.empty()) {
    finding.advice.push_back({fmt::format("To use {}, run:", winner), lead.exec});
  } else if (lead.metric == schema::command::stall) {
    finding.notes.emplace_back(
        "A shorter stall helps only threads that map memory, so it need not be a cure. To judge by a figure that the "
        "program prints, add --figure 'NAME:lower=REGEX'.");
  }
  return finding;
}

}  // namespace

std::string change_text(const Comparison& row) {
  if (!row.ratio || is_under_floor(row)) {
    return row.ratio ? "negligible" : "";
  }
  if (std::isinf(*row.ratio) || *row.ratio == 0) {
    return *row.ratio == 0 ? "to 0" : "from 0";
  }
  return is_modest(*row.ratio) ? percent_text(*row.ratio) : as_factor(*row.ratio);
}

std::string interval_text(const Comparison& row) {
  if (!row.interval || is_under_floor(row) || std::isinf(row.interval->low) || row.interval->high == 0) {
    return "";
  }
  const auto [low, high] = *row.interval;
  if (!is_modest(row.ratio.value_or(1)) || low == 0 || high >= 10) {
    const std::string range = factor_range(low, high);
    return range.starts_with("about") ? "" : range;
  }
  return range_of(percent_text(low), percent_text(high));
}

Document describe(const std::vector<Ranking>& rankings) {
  constexpr std::size_t few_cases = 4;
  Document document;
  for (auto first = rankings.begin(); first != rankings.end() && document.size() <= few_cases;) {
    const auto last = std::find_if(first, rankings.end(), [&](const Ranking& it) { return it.name != first->name; });
    document.emplace_back(ranking_finding({first, last}));
    first = last;
  }
  return document.size() > few_cases ? Document() : document;
}

Document describe(const ComparisonSet& set, bool is_whole) {
  Document document;
  for (const Comparisons& rows : by_sides(set)) {
    add_pair(document, rows, is_whole);
  }
  if (!set.comparisons.empty() || set.rankings.empty()) {
    document.emplace_back(Paragraph{verdict_counts(set)});
  }
  add_notes(document, set);
  append(document, describe(set.rankings));
  return document;
}

}  // namespace vmcost::tool
