#include "tool/topics/scorecard.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include <fmt/format.h>

#include "text/wording.hpp"
#include "tool/findings/rows.hpp"

namespace vmcost::tool {
namespace {

struct Cost {
  std::string_view words;
  std::string_view question;
  std::string_view metric;
  /// What the words mean.
  std::string_view settings;
  /// The rest of the headline case. If the user chose other values, the row names them.
  std::string_view usually;
};

constexpr std::string_view plain_free = "source:heap strategy:direct bystander:mmap pages:small mapper:off";

// clang-format off
constexpr auto costs = std::to_array<Cost>({
    {"small blocks", "heap/churn", real_time, "sizes:small", "threads:1"},
    {"mixed sizes", "heap/churn", real_time, "sizes:mixed", "threads:1"},
    // In steady churn the slowest call is only an interrupt. While a heap ages, it is the allocator's own.
    {"the slowest malloc or free", "heap/aging", "max_ns", "", "phases:8 survivors:32"},
    {"hand-off between threads", "heap/handoff", real_time, "free_on:other", "sizes:small threads:1 batch:4096"},
    {"short-lived threads", "heap/turnover", real_time, "lifetime:short", "sizes:small threads:2"},
    {"false sharing", "heap/sharing", real_time, "", "threads:2"},
    {"growth to {size}", "heap/growth", real_time, "", "size:8MiB bystander:mmap"},
    {"overhead after aging", "heap/aging", "overhead_ratio", "", "phases:8 survivors:32"},
    {"reuse of {size}", "release/reuse", real_time, "source:heap strategy:direct workers:threads", "size:8MiB free_on:same siblings:1 threads:1"},
    {"stall of freeing {size}", "release/stall", "stall_max_ns", plain_free, "size:64MiB threads:1"},
    // An allocator that returns nothing stalls nobody, so each stall stands beside what went back.
    {"return of {size} to OS", "release/stall", "returned_ratio", plain_free, "size:64MiB threads:1"},
    {"memory kept after freeing", "release/retention", "idle_held_bytes", "", "size:32MiB survivors:16 activity:light idle:10ms"},
    {"stall of a forced purge", "release/purge", "stall_max_ns", "", "size:32MiB bystander:malloc"},
    {"memory kept after a purge", "release/retention", "purged_held_bytes", "", "size:32MiB survivors:16 activity:light idle:10ms"},
});
// clang-format on

struct CostRow {
  std::string words;
  const Ranking* ranking = nullptr;

  /// Null if that side was not ranked.
  const Standing* standing(const std::string& label) const {
    const auto found = std::ranges::find(ranking->standings, label, &Standing::label);
    return found == ranking->standings.end() ? nullptr : &*found;
  }

  std::size_t winners() const {
    return static_cast<std::size_t>(std::ranges::count(ranking->standings, 1U, &Standing::place));
  }
};

/// The ranking of the case that departs least from the usual one.
std::optional<CostRow> row_of(const Cost& cost, std::span<const Ranking> rankings) {
  std::optional<CostRow> row;
  std::size_t fewest = 0;
  for (const Ranking& ranking : rankings) {
    if (ranking.metric != cost.metric || !ranking.name.starts_with(cost.question)) {
      continue;
    }
    const schema::CaseName name = schema::parse_case_name(ranking.name);
    std::size_t departures = 0;
    std::string words = fill_slots(cost.words, settings_of(name));
    for (const auto& [axis, usual] : parse_settings(cost.usually)) {
      if (const std::string value = name.find(axis).value_or(usual); value != usual) {
        ++departures;
        words += cost.words.find('{' + axis) == std::string_view::npos ? fmt::format(" ({}:{})", axis, value) : "";
      }
    }
    if (agrees(name, parse_settings(cost.settings)) && (!row || departures < fewest)) {
      row = {words, &ranking};
      fewest = departures;
    }
  }
  return row;
}

struct Loss {
  double factor = 0;
  std::string text;
};

/// A figure below its floor is as good as nothing, and a factor against it would be noise. The floor stands in for an
/// amount, and the longest of such times for a time.
Loss loss_of(const Ranking& ranking, const Standing& side) {
  const schema::Counter meaning = schema::meaning_of(ranking.metric);
  double least = meaning.is_time() ? 0 : meaning.floor;
  for (const Standing& other : ranking.standings) {
    const double figure = other.figures.at(ranking.metric);
    least = figure <= meaning.floor ? std::max(least, figure) : least;
  }
  const auto [low, high] =
      std::minmax(side.figures.at(ranking.metric), ranking.standings.front().figures.at(ranking.metric));
  if (low < least) {
    return {high / least, ">" + times(high / least)};
  }
  return side.factor ? Loss{*side.factor, times(*side.factor)} : Loss{std::numeric_limits<double>::max(), "worse"};
}

/// Where wild rounds leave even a large gap in doubt, to call it a tie would hide it.
std::string standing_text(const CostRow& row, const Standing& side) {
  constexpr double large_gap = 1.5;
  const Loss loss = loss_of(*row.ranking, side);
  if (side.place > 1) {
    return loss.text;
  }
  const bool is_measurable = side.figures.at(row.ranking->metric) > schema::meaning_of(row.ranking->metric).floor;
  if (side.factor && loss.factor >= large_gap && is_measurable) {
    return loss.text + '?';
  }
  return row.winners() > 1 ? "tie" : "best";
}

Table cost_table(const std::vector<CostRow>& rows, const std::vector<std::string>& labels) {
  Table table{.columns = {{.keep_whole = true}}};
  for (const std::string& label : labels) {
    table.columns.insert(table.columns.end(), 2, {.align = Align::right, .group = label});
  }
  for (const CostRow& row : rows) {
    std::vector<std::string>& cells = table.rows.emplace_back(1, row.words);
    for (const std::string& label : labels) {
      const Standing* side = row.standing(label);
      if (side == nullptr) {
        cells.insert(cells.end(), {"-", ""});
        continue;
      }
      cells.push_back(readable(schema::meaning_of(row.ranking->metric).unit, side->figures.at(row.ranking->metric)));
      cells.push_back(standing_text(row, *side));
      if (side->place == 1 && row.winners() < row.ranking->standings.size()) {
        table.stressed.insert({{table.rows.size() - 1, cells.size() - 2}, {table.rows.size() - 1, cells.size() - 1}});
      }
    }
  }
  return table;
}

/// The first few, and how many more.
std::string some_of(std::vector<std::string> items) {
  constexpr std::size_t most = 3;
  if (const std::size_t count = items.size(); count > most) {
    items.resize(most);
    items.push_back(fmt::format("{} more", count - most));
  }
  return listed(items);
}

std::string verdict_on(const std::string& label, const std::vector<CostRow>& rows) {
  std::vector<std::string> wins;
  std::vector<std::string> shared_wins;
  std::multimap<double, std::string, std::greater<>> losses;
  for (const CostRow& row : rows) {
    const Standing* side = row.standing(label);
    if (side != nullptr && side->place > 1) {
      const Loss loss = loss_of(*row.ranking, *side);
      losses.emplace(loss.factor, fmt::format("{} ({})", row.words, loss.text));
    } else if (side != nullptr && row.winners() < row.ranking->standings.size()) {
      (row.winners() == 1 ? wins : shared_wins).push_back(row.words);
    }
  }
  std::string best = "is clearly best at nothing";
  if (!wins.empty() || !shared_wins.empty()) {
    best = wins.empty() ? "ties for best at " + some_of(shared_wins) : "is best at " + some_of(wins);
  }
  std::vector<std::string> prices;
  std::ranges::transform(losses, std::back_inserter(prices), [](const auto& loss) { return loss.second; });
  return fmt::format("{} {}. It {}.", label, best,
                     prices.empty() ? "clearly loses nowhere" : "loses at " + some_of(prices));
}

}  // namespace

Document scorecard(std::span<const Ranking> rankings, std::vector<std::string> labels) {
  std::vector<CostRow> rows;
  std::set<std::string> others;
  for (const Cost& cost : costs) {
    if (auto row = row_of(cost, rankings)) {
      std::ranges::transform(row->ranking->standings, std::inserter(others, others.end()), &Standing::label);
      rows.push_back(std::move(*row));
    }
  }
  if (rows.empty()) {
    return {};
  }
  std::ranges::for_each(labels, [&](const std::string& label) { others.erase(label); });
  labels.insert(labels.end(), others.begin(), others.end());

  Document document{cost_table(rows, labels)};
  for (const std::string& label : labels) {
    document.emplace_back(Note{verdict_on(label, rows)});
  }
  std::string key =
      "A cell has a median and its factor against the best. A tie is within the noise, and so is a factor with a "
      "question mark. Overhead is resident memory over live bytes.";
  if (rows.size() < costs.size()) {
    key += fmt::format(" Of the {} costs, {} could be ranked.", costs.size(), rows.size());
  }
  document.emplace_back(Note{key});
  return document;
}

}  // namespace vmcost::tool
