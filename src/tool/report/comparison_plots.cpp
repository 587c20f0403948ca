#include "tool/report/comparison_plots.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <nlohmann/json.hpp>

#include "schema/case_name.hpp"

namespace vmcost::tool {
namespace {

using nlohmann::json;

/// Regressions come first, and each verdict by size.
json ratios_json(std::vector<Comparison> rows) {
  std::erase_if(rows, [](const Comparison& one) { return !one.ratio; });
  std::ranges::sort(rows, {}, [](const Comparison& one) {
    return std::tuple(one.verdict, -std::abs(std::log(one.ratio.value_or(1))), std::string_view(one.name));
  });
  // JSON has no infinity. The largest double runs off any plot just as well.
  const auto finite = [](double value) { return std::min(value, std::numeric_limits<double>::max()); };
  json ratios = json::array();
  for (const Comparison& one : rows) {
    ratios.push_back({{"name", harmless(schema::short_name(one.name))},
                      {"metric", harmless(one.metric)},
                      {"sides", harmless(one.candidate + " against " + one.baseline)},
                      {"verdict", name_of(one.verdict)},
                      {"value", finite(one.ratio.value_or(1))}});
    if (one.interval) {
      ratios.back().update({{"low", finite(one.interval->low)}, {"high", finite(one.interval->high)}});
    }
  }
  return ratios;
}

json ranking_json(const Ranking& ranking) {
  const schema::Unit unit = ranking.figure_unit();
  json sides = json::array();
  for (const Standing& side : ranking.standings) {
    if (const auto figure = side.figures.find(ranking.metric); figure != side.figures.end()) {
      sides.push_back({{"label", harmless(side.label)},
                       {"place", side.place},
                       {"value", figure->second},
                       {"text", readable(unit, figure->second)}});
    }
  }
  return {{"name", harmless(schema::short_name(ranking.name))},
          {"metric", harmless(ranking.metric)},
          {"unit", unit_name(unit)},
          {"sides", std::move(sides)}};
}

}  // namespace

Document plots_of(const ComparisonSet& set) {
  Document plots;
  if (!set.rankings.empty()) {
    json rankings = json::array();
    std::ranges::transform(set.rankings, std::back_inserter(rankings), ranking_json);
    plots.emplace_back(Figure{"rankings", "", "Sides that could not be told apart share a place.", rankings.dump()});
  }
  if (const json ratios = ratios_json(set.comparisons); !ratios.empty()) {
    plots.emplace_back(
        Figure{"ratios", "", "An interval that crosses the upright line shows no difference.", ratios.dump()});
  }
  return plots;
}

}  // namespace vmcost::tool
