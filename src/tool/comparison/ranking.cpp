#include "tool/comparison/ranking.hpp"

#include <algorithm>
#include <set>

#include "schema/command.hpp"
#include "support/process.hpp"
#include "tool/comparison/stored.hpp"
#include "tool/results/conditions.hpp"

namespace vmcost::tool {
namespace {

std::map<std::string, double> figures_of(const CaseResult& result, const std::vector<std::string>& ranked) {
  std::map<std::string, double> figures;
  for (const auto& [metric, all] : result.metrics) {
    const schema::Counter meaning = result.meaning(metric);
    if (meaning.is_key() || std::ranges::count(ranked, metric) > 0) {
      if (const auto samples = sound_rounds(result, metric)) {
        figures[metric] = samples->folded(meaning.fold);
      }
    }
  }
  return figures;
}

/// Absent for a side that could be set against no other: it is beaten by none, and must not pass for the best.
std::optional<std::size_t> place_of(const std::string& label, std::string_view metric,
                                    const std::vector<Comparison>& pairs) {
  std::optional<std::size_t> place;
  for (const Comparison& pair : pairs) {
    if (pair.metric == metric && (pair.interval || pair.has_moved()) &&
        (pair.baseline == label || pair.candidate == label)) {
      const Verdict defeat = pair.candidate == label ? Verdict::worse : Verdict::better;
      place = place.value_or(1) + (pair.verdict == defeat ? 1U : 0U);
    }
  }
  return place;
}

void put_in_order(Ranking& ranking, bool less_is_better) {
  const auto cost = [&](const Standing& side) { return (less_is_better ? 1 : -1) * side.figures.at(ranking.metric); };
  std::ranges::sort(ranking.standings, {},
                    [&](const Standing& side) { return std::tuple(side.place, cost(side), side.label); });
  const double best = std::ranges::min(ranking.standings, {}, cost).figures.at(ranking.metric);
  for (Standing& side : ranking.standings) {
    if (const double figure = side.figures.at(ranking.metric); figure > 0 && best > 0) {
      side.factor = std::max(figure / best, best / figure);
    }
  }
}

std::vector<Comparison> every_pair(const std::vector<Entrant>& entrants) {
  std::vector<Comparison> pairs;
  for (auto first = entrants.begin(); first != entrants.end(); ++first) {
    for (auto second = first + 1; second != entrants.end(); ++second) {
      for (const std::string& metric : MetricChoice().among({first->result, second->result})) {
        Comparison& pair = pairs.emplace_back(compare_rounds(*first->result, *second->result, metric));
        pair.baseline = first->label;
        pair.candidate = second->label;
      }
    }
  }
  return pairs;
}

}  // namespace

std::vector<Ranking> rank(const std::vector<Entrant>& entrants, const std::vector<Comparison>& pairs,
                          const MetricChoice& metrics, const std::vector<std::string>& command) {
  std::vector<std::string> ranked;
  for (const Comparison& pair : pairs) {
    if (std::ranges::count(ranked, pair.metric) == 0) {
      ranked.push_back(pair.metric);
    }
  }
  std::vector<Ranking> rankings;
  for (const std::string& metric : ranked) {
    Ranking ranking{pairs.front().name, metric};
    for (const auto& [label, allocator, result] : entrants) {
      const auto place = place_of(label, metric, pairs);
      if (place && result != nullptr && sound_rounds(*result, metric)) {
        ranking.standings.push_back({label, allocator, *place, figures_of(*result, ranked)});
      }
    }
    const schema::Direction better = metrics.meaning(metric, pairs.front().origin).better;
    if (ranking.standings.size() < 2 || (better != schema::Direction::lower && better != schema::Direction::higher)) {
      continue;
    }
    put_in_order(ranking, better == schema::Direction::lower);
    // The stall is that of our own thread, so it cannot show that the command has gained.
    const bool is_evidence = !ranking.is_tie() && (command.empty() || metric != schema::command::stall);
    if (const std::string& winner = ranking.standings.front().allocator; is_evidence && !winner.empty()) {
      ranking.exec = support::shell_line({"vmcost", "exec", "--allocator", winner, "--"}) + ' ' +
                     (command.empty() ? "COMMAND" : support::shell_line(command));
    }
    rankings.push_back(std::move(ranking));
  }
  return rankings;
}

std::vector<Ranking> rank_runs(std::span<const Run> runs) {
  std::vector<std::string_view> order;
  std::map<std::string_view, std::vector<std::pair<const Run*, const CaseResult*>>> cases;
  for (const Run& run : runs) {
    for (const CaseResult& entry : run.cases) {
      auto& others = cases[entry.name];
      if (others.empty()) {
        order.emplace_back(entry.name);
      }
      if (std::ranges::none_of(others, [&](const auto& it) { return are_copies(run, entry, *it.first, *it.second); })) {
        others.emplace_back(&run, &entry);
      }
    }
  }
  std::vector<Ranking> rankings;
  for (const std::string_view name : order) {
    std::vector<Entrant> entrants;
    for (const auto& [run, entry] : cases[name]) {
      entrants.push_back({run->label(), run->context.find("allocator_spec").value_or(""), entry});
    }
    std::ranges::move(rank(entrants, every_pair(entrants), {}, {}), std::back_inserter(rankings));
  }
  return rankings;
}

}  // namespace vmcost::tool
