#include <nlohmann/json.hpp>

#include "tool/tracking/trend.hpp"

namespace vmcost::tool {
namespace {

using nlohmann::json;

template <class Value>
json or_null(const std::optional<Value>& value) {
  return value ? json(*value) : json();
}

json change_json(const Track& track, const Series& series, const Change& change) {
  const Run& run = *track.runs[change.run];
  json environment = json::array();
  for (const auto& [key, before, after] : context_changes(track.runs[change.previous_run]->context, run.context)) {
    environment.push_back({{"key", key}, {"before", or_null(before)}, {"after", or_null(after)}});
  }
  return {{"name", series.name},
          {"metric", series.metric},
          {"file", run.file.string()},
          {"ratio", or_null(change.ratio())},
          {"track", track.name},
          {"label", track.label},
          {"machine", track.machine},
          {"date", or_null(run.context.find("date"))},
          {"before", change.before},
          {"after", change.after},
          {"worse", or_null(change.worse)},
          {"recent", change.recent},
          {"lasts", change.lasts},
          {"creep", change.is_creep},
          {"returns", change.is_return},
          {"in_doubt", change.is_open() && change.in_doubt},
          {"regression", change.is_regression()},
          {"environment", environment}};
}

}  // namespace

std::string to_json(const Trend& trend) {
  json changes = json::array();
  json lost = json::array();
  json latest = json::array();
  for (const History& history : trend.histories) {
    for (const Series& series : history.series) {
      for (const Change& change : series.changes) {
        changes.push_back(change_json(history.track, series, change));
      }
    }
    for (const Comparison* row : trend.lost_in(history.track)) {
      lost.push_back({{"name", row->name}, {"file", history.track.runs.back()->file.string()}, {"cause", row->note}});
    }
  }
  for (const Comparison& row : trend.latest.comparisons) {
    latest.push_back({{"name", row.name},
                      {"metric", row.metric},
                      {"track", row.candidate},
                      {"verdict", name_of(row.verdict)},
                      {"guarded", row.guard == Guard::guarded},
                      {"too_noisy", row.guard == Guard::too_noisy},
                      {"in_doubt", row.in_doubt}});
  }
  const json document{
      {"changes", changes}, {"not_measured", lost}, {"latest", latest}, {"series_judged", trend.judged}};
  return document.dump(2, ' ', true, json::error_handler_t::replace) + "\n";
}

}  // namespace vmcost::tool
