#include "tool/results/write.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include "schema/case_name.hpp"
#include "tool/stats/summary.hpp"

namespace vmcost::tool {
namespace {

using Json = nlohmann::ordered_json;

Json context_of(const Run& run) {
  Json context = Json::object();
  for (const auto& [key, value] : run.context.values) {
    context[key] = value.is_json ? Json::parse(value.text) : Json(value.text);
  }
  Json skipped = Json::array();
  Json traces = Json::array();
  for (const CaseResult& entry : run.cases) {
    if (entry.status == Status::skipped) {
      skipped.push_back({{"name", entry.name}, {"reason", entry.reason}});
    }
    if (const Trace* trace = entry.typical_trace()) {
      traces.push_back({{"name", entry.name},
                        {"span_ns", trace->span_ns},
                        {"release_ns", trace->release_ns},
                        {"drain_ns", trace->drain_ns},
                        {"latency_ns", trace->latency_ns},
                        {"idle_latency_ns", trace->idle_latency_ns}});
    }
  }
  context["skipped"] = std::move(skipped);
  if (!traces.empty()) {
    context["traces"] = std::move(traces);
  }
  return context;
}

void set_metric(Json& row, const std::string& metric, double value) {
  if (!std::isfinite(value)) {
    return;
  }
  row[metric] = value;
  // compare.py needs a cpu_time, which vmcost's cases lack.
  if (metric == real_time && !row.contains(schema::cpu_time)) {
    row["cpu_time"] = value;
  }
}

Aggregates aggregates_of(const Samples& samples) {
  if (samples.aggregates || samples.values.size() < 2) {
    return samples.aggregates.value_or(Aggregates{});
  }
  return {mean(samples.values), median(samples.values), standard_deviation(samples.values), samples.values.size()};
}

/// The keys that all rows of a case share.
Json row_for(const CaseResult& entry, std::size_t family, std::size_t instance) {
  Json row{{"name", entry.name},     {"family_index", family},  {"per_family_instance_index", instance},
           {"run_name", entry.name}, {"run_type", "iteration"}, {"repetitions", entry.rounds()},
           {"threads", 1},           {"iterations", 1},         {"time_unit", "ns"}};
  if (!entry.label.empty()) {
    row["label"] = entry.label;
  }
  return row;
}

void add_repetitions(Json& rows, const CaseResult& entry, const Json& common) {
  // A round in which the case has no figure gets no row.
  std::map<std::size_t, Json> by_round;
  for (const auto& [metric, samples] : entry.metrics) {
    for (std::size_t i = 0; i < samples.values.size(); ++i) {
      set_metric(by_round.try_emplace(samples.round_of(i), common).first->second, metric, samples.values[i]);
    }
  }
  if (entry.status == Status::error) {
    by_round.try_emplace(entry.rounds(), common)
        .first->second.update(
            {{"error_occurred", true}, {"error_message", entry.reason}, {"real_time", 0}, {"cpu_time", 0}});
  }
  for (std::size_t index = 0; auto& [round, row] : by_round) {
    row.update({{"repetitions", by_round.size()}, {"repetition_index", index++}});
    rows.push_back(std::move(row));
  }
}

void add_aggregate(Json& rows, const CaseResult& entry, Json row, const std::string& statistic,
                   std::optional<double> Aggregates::* field) {
  row.update({{"name", entry.name + "_" + statistic},
              {"run_type", "aggregate"},
              {"aggregate_name", statistic},
              {"aggregate_unit", "time"},
              {"iterations", entry.rounds()}});
  const std::size_t without_figures = row.size();
  for (const auto& [metric, samples] : entry.metrics) {
    if (const std::optional<double> value = aggregates_of(samples).*field) {
      set_metric(row, metric, *value);
    }
  }
  if (row.size() > without_figures) {
    rows.push_back(std::move(row));
  }
}

}  // namespace

std::string to_json(const Run& run) {
  struct Family {
    std::size_t index;
    std::size_t instances = 0;
  };
  std::map<std::string, Family> families;
  Json rows = Json::array();
  for (const CaseResult& entry : run.cases) {
    if (entry.status == Status::skipped) {
      continue;
    }
    Family& family =
        families.try_emplace(schema::parse_case_name(entry.name).question, Family{families.size()}).first->second;
    const Json common = row_for(entry, family.index, family.instances++);
    add_repetitions(rows, entry, common);
    if (entry.status == Status::measured) {
      add_aggregate(rows, entry, common, "mean", &Aggregates::mean);
      add_aggregate(rows, entry, common, "median", &Aggregates::median);
      add_aggregate(rows, entry, common, "stddev", &Aggregates::stddev);
    }
  }
  const Json document{{"context", context_of(run)}, {"benchmarks", std::move(rows)}};
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace vmcost::tool
