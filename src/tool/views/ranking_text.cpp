#include "tool/views/ranking_text.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "schema/case_name.hpp"
#include "schema/command.hpp"
#include "tool/text/table.hpp"
#include "tool/text/wording.hpp"

namespace vmcost::tool {
namespace {

using Texts = std::vector<std::string>;

Table table_of(const Ranking& ranking) {
  const Texts metrics = shown_metrics(ranking);
  Table table{.columns = {{.heading = "place", .keep_whole = true}, {"side"}}, .indent = 2};
  for (const std::string& metric : metrics) {
    table.columns.push_back({metric, Align::right});
  }
  for (const Standing& side : ranking.standings) {
    const bool is_tied = std::ranges::count(ranking.standings, side.place, &Standing::place) > 1;
    Texts& cells = table.rows.emplace_back(Texts{fmt::format("{}{}", side.place, is_tied ? " (tie)" : ""), side.label});
    for (const std::string& metric : metrics) {
      const auto figure = side.figures.find(metric);
      cells.push_back(figure == side.figures.end() ? "-" : readable(schema::meaning_of(metric).unit, figure->second));
    }
  }
  return table;
}

std::string title_of(const Ranking& ranking) {
  return fmt::format("Ranked by {}: {}", ranking.metric, schema::short_name(ranking.name));
}

std::string advice_for(const Ranking& ranking) {
  return ranking.exec.empty() ? ranking_sentence(ranking) : fmt::format("{} To use {}, run:", ranking_sentence(ranking), ranking.standings.front().label);
}

}  // namespace

Texts shown_metrics(const Ranking& ranking) {
  Texts present;
  for (const auto& [metric, figure] : ranking.standings.front().figures) {
    present.push_back(metric);
  }
  Texts others = schema::key_counters(present);
  if (ranking.standings.front().figures.contains(std::string(schema::command::peak_memory))) {
    others = {std::string(schema::command::peak_memory), std::string(schema::command::stall)};
  }
  others.emplace(others.begin(), schema::real_time);
  Texts shown{ranking.metric};
  std::ranges::copy_if(others, std::back_inserter(shown), [&](const std::string& metric) {
    return metric != ranking.metric && std::ranges::count(present, metric) > 0;
  });
  return shown;
}

std::string ranking_sentence(const Ranking& ranking) {
  Texts leaders;
  for (const Standing& side : ranking.standings) {
    if (side.place == ranking.standings.front().place) {
      leaders.push_back(side.label);
    }
  }
  if (leaders.size() == 1) {
    return fmt::format("{} has the best {}.", leaders.front(), ranking.metric);
  }
  if (leaders.size() == ranking.standings.size()) {
    return fmt::format("It is a tie: no side was shown to have a better {} than another.", ranking.metric);
  }
  return fmt::format("{} tie for the best {}: no side was shown to be better than these.", listed(leaders),
                     ranking.metric);
}

std::string ranking_for_terminal(const Ranking& ranking) {
  return paragraph(harmless(title_of(ranking)), 0, 2) + terminal_table(table_of(ranking)) +
         paragraph(advice_for(ranking)) + "  " + harmless(ranking.exec) + '\n';
}

std::string ranking_as_markdown(const Ranking& ranking) {
  return fmt::format("### {}\n\n{}\n{}\n\n    {}\n\n", markdown_text(title_of(ranking)),
                     markdown_table(table_of(ranking)), markdown_text(advice_for(ranking)), harmless(ranking.exec));
}

}  // namespace vmcost::tool
