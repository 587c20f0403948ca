#include "tool/report/change_sections.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "schema/case_name.hpp"
#include "tool/findings/general_findings.hpp"
#include "tool/text/terminal_text.hpp"
#include "tool/text/wording.hpp"
#include "tool/tracking/trend_text.hpp"
#include "tool/views/comparison_view.hpp"

namespace vmcost::tool {
namespace {

using nlohmann::json;

std::string figure_text(const std::string& metric, double value) {
  return readable(schema::meaning_of(metric).unit, value);
}

std::string ranking_sentence(const Ranking& ranking) {
  return std::get<text::Finding>(describe(std::vector{ranking}).front()).sentence;
}

json ranking_json(const Ranking& ranking) {
  json standings = json::array();
  for (const Standing& side : ranking.standings) {
    json figures = json::array();
    for (const auto& [metric, value] : side.figures) {
      figures.push_back(json::array({harmless(metric), {{"value", value}, {"text", figure_text(metric, value)}}}));
    }
    standings.push_back({{"label", harmless(side.label)},
                         {"place", side.place},
                         {"is_tied", std::ranges::count(ranking.standings, side.place, &Standing::place) > 1},
                         {"figures", std::move(figures)}});
  }
  std::vector<std::string> metrics = {ranking.metric};
  std::ranges::transform(metrics, metrics.begin(), harmless);
  const bool has_time = std::ranges::count(metrics, real_time) > 0;
  return {{"name", harmless(schema::short_name(ranking.name))},
          {"sentence", harmless(ranking_sentence(ranking))},
          {"metrics", metrics},
          {"across", has_time ? real_time : metrics.front()},
          {"standings", std::move(standings)},
          {"exec", harmless(ranking.exec)}};
}

json ratio_json(const Comparison& one) {
  json ratio{{"name", harmless(schema::short_name(one.name))},
             {"metric", harmless(one.metric)},
             {"sides", harmless(one.candidate + " against " + one.baseline)},
             {"verdict", name_of(one.verdict)},
             {"figures", figures_of(one)},
             {"note", harmless(one.note)}};
  if (one.candidate_value) {
    ratio["candidate"] = *one.candidate_value;
  }
  if (one.ratio) {
    // JSON has no infinity. The largest double runs off any plot just as well.
    const auto finite = [](double value) { return std::min(value, std::numeric_limits<double>::max()); };
    ratio["ratio"] = {{"value", finite(*one.ratio)}, {"text", change_text(one)}};
    if (one.interval) {
      ratio["ratio"].update(
          {{"low", finite(one.interval->low)}, {"high", finite(one.interval->high)}, {"range", interval_text(one)}});
    }
  }
  return ratio;
}

json series_json(const Track& track, const Series& series) {
  std::vector<json> values(track.runs.size());
  for (std::size_t i = 0; i < series.runs.size(); ++i) {
    values[series.runs[i]] = series.values[i];
  }
  json changes = json::array();
  for (const Change& change : series.changes) {
    const std::string environment = describe_environment(track, change);
    const std::string text =
        fmt::format("At {}: {}, {}.{}", run_in_words(track, change.run), describe_levels(series, change),
                    describe_verdict(change), environment.empty() ? "" : " Changed there: " + environment);
    changes.push_back(
        {{"index", change.run}, {"before", change.before}, {"after", change.after}, {"text", harmless(text)}});
  }
  return {{"name", harmless(schema::short_name(series.name))},
          {"metric", harmless(series.metric)},
          {"title", harmless(series.metric) + (series.is_rate ? " in a million trials" : "")},
          {"values", std::move(values)},
          {"changes", std::move(changes)}};
}

}  // namespace

std::vector<Finding> findings_of(const ComparisonFile& comparison, std::size_t index) {
  // The figure's menu has the rankings of any further cases.
  constexpr std::size_t most_rankings = 4;
  const std::vector<Ranking>& rankings = comparison.set.rankings;
  std::vector<Finding> findings;
  for (const Ranking& ranking : std::span(rankings).first(std::min(rankings.size(), most_rankings))) {
    findings.push_back({.topic = "Ranking", .headline = ranking_sentence(ranking), .figure = fmt::format("ranking-{}", index), .evidence = {&ranking}});
  }
  std::vector<Finding> pairs = findings_of(comparison.set);
  // A sweep has a pair for each side. Its ranking says the most, and the pairs with the gravest verdicts come first.
  pairs.resize(rankings.empty() ? pairs.size() : std::min<std::size_t>(pairs.size(), 3));
  for (Finding& pair : pairs) {
    findings.emplace_back(std::move(pair)).figure = fmt::format("comparison-{}", index);
  }
  return findings;
}

json comparison_json(const ComparisonFile& comparison, const Numbering& number) {
  json object{{"file", harmless(comparison.file.string())},
              {"ratios", json::array()},
              {"rankings", json::array()},
              {"notes", json::array()}};
  for (const Comparison* one : most_urgent_first(comparison.set)) {
    number(one);
    object["ratios"].push_back(ratio_json(*one));
  }
  for (const Ranking& ranking : comparison.set.rankings) {
    number(&ranking);
    object["rankings"].push_back(ranking_json(ranking));
  }
  std::ranges::transform(comparison.set.notes, std::back_inserter(object["notes"]), harmless);
  if (std::ranges::any_of(comparison.set.comparisons, does_not_divide)) {
    object["notes"].push_back(quotient_note);
  }
  return object;
}

json history_json(const History& history, const Numbering& number) {
  const Track& track = history.track;
  json object{{"name", harmless(track.name)}, {"runs", json::array()}, {"series", json::array()}};
  for (std::size_t i = 0; i < track.runs.size(); ++i) {
    object["runs"].push_back({{"name", harmless(run_in_words(track, i))},
                              {"date", harmless(track.runs[i]->context.find("date").value_or(""))}});
  }
  for (const Series& series : history.series) {
    number(&series);
    object["series"].push_back(series_json(track, series));
  }
  return object;
}

}  // namespace vmcost::tool
