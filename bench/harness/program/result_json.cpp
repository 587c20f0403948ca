#include "harness/program/result_json.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "harness/program/tally.hpp"
#include "schema/counters.hpp"

namespace vmcost::bench {
namespace {

using Json = nlohmann::ordered_json;

std::string strict_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

/// Google Benchmark copies paths and --benchmark_context into its strings, whatever bytes they hold.
Json parse_leniently(const std::string& text) {
  auto valid = Json::parse(strict_text(text)).get<std::string>();
  std::ranges::replace_if(valid, [](unsigned char c) { return c < ' '; }, ' ');
  return Json::parse(valid);
}

Json error_row(const Outcome& outcome) {
  // Other readers expect every row to have times.
  return {{"name", outcome.name},
          {"run_name", outcome.name},
          {"run_type", "iteration"},
          {"error_occurred", true},
          {"error_message", outcome.reason},
          {"iterations", 0},
          {"real_time", 0},
          {"cpu_time", 0},
          {"time_unit", "ns"}};
}

Json trace_entry(const std::string& name, const Trace& trace) {
  return {{"name", name},
          {"span_ns", trace.span_ns},
          {"release_ns", trace.release_ns},
          {"drain_ns", trace.drain_ns},
          {"latency_ns", trace.latency_ns},
          {"idle_latency_ns", trace.idle_latency_ns}};
}

Trace trace_of(const Json& entry) {
  return {entry.at("span_ns"), entry.at("release_ns"), entry.at("drain_ns"), entry.at("latency_ns"),
          entry.at("idle_latency_ns")};
}

}  // namespace

std::string result_json(const std::string& google_json, const RunFacts& context, const std::vector<Outcome>& outcomes) {
  Json result = parse_leniently(google_json);
  Json skipped = Json::array();
  Json traces = Json::array();
  for (const Outcome& outcome : outcomes) {
    if (outcome.status == Outcome::Status::skipped) {
      skipped.push_back({{"name", outcome.name}, {"reason", outcome.reason}});
    } else if (outcome.status == Outcome::Status::failed) {
      result["benchmarks"].push_back(error_row(outcome));
    } else if (const auto trace = typical_trace(outcome.traces)) {
      traces.push_back(trace_entry(outcome.name, *trace));
    }
  }
  for (const auto& [key, value] : context) {
    result["context"][key] = value;
  }
  result["context"]["skipped"] = std::move(skipped);
  if (!traces.empty()) {
    result["context"]["traces"] = std::move(traces);
  }
  return strict_text(result);
}

Sample only_row(const std::string& result, const std::string& allocator) {
  const Json json = Json::parse(result);
  const Json& context = json.at("context");
  // Through JSON, as the result's was, which replaces bytes of a path that are no text.
  if (const Json& found = context.at("allocator_spec"); strict_text(found) != strict_text(allocator)) {
    throw std::runtime_error("its process ran on " + found.get<std::string>() + ", and not on " + allocator);
  }
  if (const Json& skipped = context.at("skipped"); !skipped.empty()) {
    throw Skip(skipped.front().at("reason").get<std::string>());
  }
  const Json& row = json.at("benchmarks").at(0);
  if (row.contains("error_message")) {
    throw std::runtime_error(row.at("error_message").get<std::string>());
  }
  Sample sample{.time = Nanoseconds(row.at(schema::real_time).get<double>())};
  for (const auto& [name, value] : row.items()) {
    if (name != schema::real_time && schema::find_counter(name) != nullptr) {
      sample.set(name, value.get<double>());
    }
  }
  if (context.contains("traces")) {
    sample.trace = trace_of(context.at("traces").front());
  }
  return sample;
}

}  // namespace vmcost::bench
