#include "tool/report/page_data.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include <nlohmann/json.hpp>

#include "schema/json.hpp"
#include "support/units.hpp"
#include "tool/report/reproduce.hpp"
#include "tool/results/conditions.hpp"
#include "tool/results/estimate.hpp"
#include "tool/text/terminal_text.hpp"
#include "tool/topics/topics.hpp"

namespace vmcost::tool {
namespace {

using nlohmann::json;

/// The page's flags beyond the schema's conditions.
constexpr schema::Condition failed{"failed", "", "A round of this case failed. The figures are those of the others."};
constexpr schema::Condition keeping{"keeps the memory", "", "Less than half of the memory went back to the kernel."};

json pair_of(std::string_view name, json value) { return json::array({harmless(name), std::move(value)}); }

json measure_json(const Row& row, std::string_view metric) {
  const auto [value, interval] = estimate_of(*row.entry, metric);
  json measure{{"value", value}, {"text", row.text(metric)}};
  if (interval) {
    measure.update({{"low", interval->low}, {"high", interval->high}, {"range", row.range(metric)}});
  }
  return measure;
}

json axis_json(const std::string& text) {
  json axis{{"text", harmless(text)}};
  if (text.find_first_of("0123456789") != 0) {
    return axis;
  }
  try {
    if (text.ends_with('s')) {
      axis.update({{"number", support::parse_duration(text).count()}, {"unit", "ns"}});
    } else {
      axis.update({{"number", support::parse_size(text)}, {"unit", text.ends_with('B') ? "bytes" : "count"}});
    }
  } catch (const support::InputError&) {
    return axis;
  }
  return axis;
}

/// The times first, then the key counters, then the rest.
json metrics_json(const Row& row) {
  std::vector<std::string> names{std::string(real_time), std::string(schema::cpu_time)};
  std::ranges::copy(row.entry->key_counters(), std::back_inserter(names));
  std::ranges::copy(std::views::keys(row.entry->metrics), std::back_inserter(names));
  json metrics = json::array();
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (row.has(name) && seen.insert(name).second) {
      metrics.push_back(pair_of(name, measure_json(row, name)));
    }
  }
  return metrics;
}

json flags_json(const Row& row) {
  json flags = row.entry->status == Status::error ? json::array({failed.name}) : json::array();
  for (const schema::Condition* condition : conditions_of(*row.entry)) {
    flags.push_back(condition->name);
  }
  if (keeps_memory(row)) {
    flags.push_back(keeping.name);
  }
  return flags;
}

/// Each question, with an axis that the name of one of its cases spells out.
using NamedAxes = std::set<std::pair<std::string_view, std::string_view>>;

json row_json(const Row& row, std::ptrdiff_t run, const NamedAxes& named) {
  json axes = json::array();
  for (const auto& [axis, value] : row.name.all_axes()) {
    if (named.contains({row.name.question, axis})) {
      axes.push_back(pair_of(axis, axis_json(value)));
    }
  }
  json object{{"name", harmless(schema::short_name(row.entry->name))},
              {"question", harmless(row.name.question)},
              {"label", harmless(row.entry->label)},
              {"run", run},
              {"axes", std::move(axes)},
              {"metrics", metrics_json(row)},
              {"rounds", row.entry->rounds()},
              {"flags", flags_json(row)},
              {"command", harmless(reproduce_command(*row.source->run, *row.entry))}};
  if (const Trace* trace = row.entry->typical_trace()) {
    object["trace"] = {
        {"span_ns", trace->span_ns}, {"latency_ns", trace->latency_ns}, {"idle_latency_ns", trace->idle_latency_ns}};
  }
  return object;
}

json topic_json(const Topic& topic, const Rows& rows, const PageData& data) {
  json plots = json::array();
  for (const Plot& plot : topic.plots) {
    json picked = json::array();
    for (const Row& row : plot.pick(rows)) {
      picked.push_back(data.index_of.at(row.entry));
    }
    json panels = json::array();
    for (const auto& [title, metric, first_part] : plot.panels) {
      panels.push_back({{"title", title}, {"metric", metric}, {"first_part", first_part}});
    }
    plots.push_back({{"kind", plot.kind},
                     {"id", plot.id},
                     {"title", plot.title},
                     {"caption", plot.caption},
                     {"rows", std::move(picked)},
                     {"axes", plot.axes},
                     {"baseline", pair_of(plot.baseline.axis, plot.baseline.value)},
                     {"panels", std::move(panels)}});
  }
  return {{"name", topic.name}, {"plots", std::move(plots)}};
}

json run_json(const NamedRun& named) {
  json environment = json::array({pair_of("file", harmless(named.run->file.string()))});
  for (const auto& [key, value] : named.run->context.values) {
    environment.push_back(pair_of(key, harmless(value.text)));
  }
  return {{"name", harmless(named.name)}, {"environment", std::move(environment)}};
}

void add_absences(json& absences, const Run& run, std::size_t run_index) {
  for (const CaseResult& entry : run.cases) {
    if (entry.status != Status::measured) {
      absences.push_back({{"name", harmless(schema::short_name(entry.name))},
                          {"run", run_index},
                          {"status", entry.status == Status::error ? failed.name : "skipped"},
                          {"reason", harmless(entry.reason)}});
    }
  }
}

/// Without a `<`, no text can end the script element or begin a comment in it.
std::string script_safe(const json& document) {
  std::string text;
  for (const char c : document.dump()) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

PageData page_data(const Report& report) {
  PageData data;
  const auto number = [&](Evidence item) { data.index_of.emplace(item, data.index_of.size()); };
  json document{{"flags", {failed, keeping}}};
  for (const schema::Condition* condition : schema::conditions) {
    document["flags"].push_back(*condition);
  }
  for (const char* list : {"runs", "meanings", "topics", "rows", "absences", "comparisons", "tracks"}) {
    document[list] = json::array();
  }
  for (const NamedRun& named : report.runs) {
    add_absences(document["absences"], *named.run, document["runs"].size());
    document["runs"].push_back(run_json(named));
  }

  const Rows rows = all_rows(report.runs);
  NamedAxes named;
  std::map<std::string_view, schema::Counter> meanings;
  for (const Row& row : rows) {
    for (const schema::AxisValue& given : row.name.axes) {
      named.emplace(row.name.question, given.axis);
    }
    for (const auto& [metric, samples] : row.entry->metrics) {
      meanings.try_emplace(metric, row.entry->meaning(metric));
    }
  }
  for (const Row& row : rows) {
    number(row.entry);
    document["rows"].push_back(row_json(row, row.source - report.runs.data(), named));
  }
  for (const Topic& topic : topics()) {
    document["topics"].push_back(topic_json(topic, rows, data));
  }
  for (const ComparisonFile& comparison : report.comparisons) {
    document["comparisons"].push_back(comparison_json(comparison, number));
    for (const Ranking& ranking : comparison.set.rankings) {
      for (const auto& [metric, figure] : ranking.standings.front().figures) {
        meanings.try_emplace(metric, schema::meaning_of(metric));
      }
    }
  }
  for (const History& history : report.trend.histories) {
    document["tracks"].push_back(history_json(history, number));
    for (const Series& series : history.series) {
      meanings.try_emplace(series.metric, series.meaning());
    }
  }
  for (const auto& [metric, meaning] : meanings) {
    document["meanings"].push_back(pair_of(metric, meaning));
  }
  data.json = script_safe(document);
  return data;
}

}  // namespace vmcost::tool
