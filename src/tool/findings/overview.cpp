#include "tool/findings/overview.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "text/wording.hpp"
#include "tool/results/conditions.hpp"

namespace vmcost::tool {
namespace {

bool is_disturbed(const Row& row) { return holds(schema::disturbed, *row.entry); }

/// Some programs round `real_time` to whole nanoseconds, which with many threads leaves 0.
std::string_view time_of(const Rows& rows) {
  const auto all_have = [&](std::string_view time) {
    return std::ranges::all_of(rows, [&](const Row& row) { return row.value(time) > 0; });
  };
  return !all_have(real_time) && all_have(schema::cpu_time) ? schema::cpu_time : real_time;
}

/// The runs in the order of their times, over the cases that all of them have.
Table runs_in_order(const Rows& timed, std::string_view time) {
  std::map<const NamedRun*, double> log_sums;
  std::map<std::string_view, std::vector<const Row*>> cases;
  for (const Row& row : timed) {
    log_sums[row.source] = 0;
    cases[row.entry->name].push_back(&row);
  }
  std::erase_if(cases, [&](const auto& one) { return one.second.size() < log_sums.size(); });
  if (cases.empty() || log_sums.size() < 2) {
    return {};
  }
  for (const auto& [name, rows] : cases) {
    std::ranges::for_each(rows, [&](const Row* row) { log_sums[row->source] += std::log(row->value(time)); });
  }
  std::multimap<double, std::string> order;
  for (const auto& [run, sum] : log_sums) {
    order.emplace(std::exp(sum / static_cast<double>(cases.size())), run->name);
  }
  Table table{.columns = {{"run"}, {"geometric mean of " + counted(cases.size(), "shared case"), Align::right}}};
  for (const auto& [mean, name] : order) {
    table.rows.push_back({name, readable(schema::Unit::nanoseconds, mean)});
  }
  return table;
}

}  // namespace

Finding overview_finding(const Rows& rows) {
  Rows timed = rows;
  std::erase_if(timed, [](const Row& row) { return row.entry->status != Status::measured || is_disturbed(row); });
  const std::string_view time = time_of(timed);
  std::erase_if(timed, [&](const Row& row) { return !row.has(time) || row.value(time) <= 0; });
  if (timed.empty()) {
    return {};
  }
  const auto [shortest, longest] = std::ranges::minmax(timed, {}, [&](const Row& row) { return row.value(time); });
  const auto name = [](const Row& row) { return schema::short_name(row.entry->name); };
  Finding finding{.topic = "Overview", .table = runs_in_order(timed, time)};
  finding.sentence = timed.size() == 1 ? fmt::format("{} takes {}.", name(longest), longest.text(time))
                                       : fmt::format("The {} {}times range from {} for {} to {} for {}.", timed.size(),
                                                     time == real_time ? "" : "CPU ", shortest.text(time),
                                                     name(shortest), longest.text(time), name(longest));
  if (std::ranges::all_of(timed, [](const Row& row) { return row.entry->rounds() < 2; })) {
    finding.notes = {"Nothing was repeated, so the noise is unknown and no difference can be claimed."};
  }
  if (!finding.table.rows.empty() && !longest.source->run->from_vmcost()) {
    finding.advice = {{"Stored runs cannot tell drift from change. For verdicts, measure the sides in turn:",
                       "vmcost ab --binary OLD --binary NEW --json ab.json"}};
  }
  return finding;
}

Finding disturbance_finding(const Rows& rows) {
  const auto disturbed = static_cast<std::size_t>(std::ranges::count_if(rows, is_disturbed));
  if (disturbed == 0) {
    return {};
  }
  return {
      .topic = "Disturbance",
      .sentence = fmt::format("Other work took a CPU from {}, on which no finding rests.", counted(disturbed, "row")),
      .notes = {"A thread that waits for a CPU looks like one that waits for a lock. Measure again when the machine "
                "is quiet, and where the bystander can have a CPU to itself."}};
}

}  // namespace vmcost::tool
