#include "tool/report/page_data.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include <nlohmann/json.hpp>

#include "schema/json.hpp"
#include "support/process.hpp"
#include "text/writers.hpp"
#include "tool/results/conditions.hpp"
#include "tool/results/estimate.hpp"
#include "tool/topics/topics.hpp"

namespace vmcost::tool {
namespace {

using nlohmann::json;

/// The page's flags beyond the schema's conditions.
constexpr schema::Condition failed{"failed", "", "A round of this case failed. The figures are those of the others."};
constexpr schema::Condition keeping{"keeps the memory", "", "Less than half of the memory went back to the kernel."};

/// A POSIX extended expression, as Google Benchmark's filter is, that matches only `name`.
std::string exact_filter(std::string_view name) {
  std::string filter = "^";
  for (const char c : name) {
    if (std::string_view(R"(.[\()*+?{|^$)").find(c) != std::string_view::npos) {
      filter += '\\';
    }
    filter += c;
  }
  return filter + '$';
}

/// The shell command that measures this case of this run again.
std::string reproduce_command(const Run& run, const CaseResult& entry) {
  if (!run.from_vmcost()) {
    return support::shell_line(
        {run.context.find("executable").value_or("PROGRAM"), "--benchmark_filter=" + exact_filter(entry.name)});
  }
  std::vector<std::string> words{"vmcost-" + entry.name.substr(0, entry.name.find('/')),
                                 "--case=" + std::string(schema::short_name(entry.name))};
  if (const auto spec = run.context.find("allocator_spec")) {
    words.push_back("--allocator=" + *spec);
  } else if (const auto allocator = run.context.find("allocator")) {
    words.push_back("--allocator=" + *allocator);
  }
  if (const auto min_time = run.context.find("min_time")) {
    words.push_back("--benchmark_min_time=" + *min_time);
  }
  return support::shell_line(words);
}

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
  if (const auto number = magnitude(text)) {
    const char* amount = text.ends_with('B') ? "bytes" : "count";
    axis.update({{"number", *number}, {"unit", text.ends_with('s') ? "ns" : amount}});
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

json row_json(const Row& row, std::size_t run, const NamedAxes& named) {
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

json run_json(const NamedRun& named) {
  json environment = json::array({pair_of("file", harmless(named.run->file.filename().string()))});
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
  for (const char c : without_folders(document.dump())) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

std::string page_data(const Report& report) {
  json document{{"flags", {failed, keeping}}};
  for (const schema::Condition* condition : schema::conditions) {
    document["flags"].push_back(*condition);
  }
  for (const char* list : {"runs", "meanings", "rows", "absences"}) {
    document[list] = json::array();
  }
  json& runs = document["runs"];
  for (const NamedRun& named : report.shown) {
    add_absences(document["absences"], *named.run, runs.size());
    runs.push_back(run_json(named));
  }

  NamedAxes named;
  std::map<std::string_view, schema::Counter> meanings;
  // What was measured once for all allocators belongs to none of them, and gets a run of its own on each machine.
  std::map<std::string, std::size_t> shared_runs;
  for (const Row& row : report.rows) {
    for (const schema::AxisValue& given : row.name.axes) {
      named.emplace(row.name.question, given.axis);
    }
    for (const auto& [metric, samples] : row.entry->metrics) {
      meanings.try_emplace(metric, row.entry->meaning(metric));
    }
    if (const std::string& machine = row.source->machine;
        row.is_shared && shared_runs.try_emplace(machine, runs.size()).second) {
      const bool is_alone = std::ranges::count(report.shown, machine, &NamedRun::machine) == std::ssize(report.shown);
      runs.push_back({{"name", harmless("once for all allocators" + (is_alone ? "" : " on " + machine))},
                      {"environment", json::array()}});
    }
  }
  for (const Row& row : report.rows) {
    const auto own_run = static_cast<std::size_t>(row.source - report.shown.data());
    document["rows"].push_back(row_json(row, row.is_shared ? shared_runs.at(row.source->machine) : own_run, named));
  }
  for (const auto& [metric, meaning] : meanings) {
    document["meanings"].push_back(pair_of(metric, meaning));
  }
  return script_safe(document);
}

}  // namespace vmcost::tool
