#include "tool/report/over_time.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "schema/case_name.hpp"
#include "tool/tracking/trend_text.hpp"

namespace vmcost::tool {

Document over_time(const Trend& trend) {
  using nlohmann::json;
  json tracks = json::array();
  Table changed{.columns = {{"case"}, {"metric"}, {"change"}}};
  for (const History& history : trend.histories) {
    const Track& track = history.track;
    json& drawn = tracks.emplace_back(json{{"name", harmless(track.name)}, {"series", json::array()}});
    for (std::size_t i = 0; i < track.runs.size(); ++i) {
      drawn["runs"].push_back({{"name", harmless(describe_run(track, i))},
                               {"date", harmless(track.runs[i]->context.find("date").value_or(""))}});
    }
    for (const Series& series : history.series) {
      const std::string name(schema::short_name(series.name));
      std::vector<json> values(track.runs.size());
      for (std::size_t i = 0; i < series.runs.size(); ++i) {
        values[series.runs[i]] = series.values[i];
      }
      json changes = json::array();
      for (const Change& change : series.changes) {
        const std::string text =
            fmt::format("At {}: {}, {}. {}", describe_run(track, change.run), describe_levels(series, change),
                        describe_verdict(change), describe_environment(track, change));
        changed.rows.push_back({name, series.metric, text});
        changes.push_back(
            {{"index", change.run}, {"before", change.before}, {"after", change.after}, {"text", harmless(text)}});
      }
      drawn["series"].push_back({{"name", harmless(name)},
                                 {"metric", harmless(series.metric)},
                                 {"unit", unit_name(series.meaning().unit)},
                                 {"title", harmless(series.metric) + (series.is_rate ? " in a million trials" : "")},
                                 {"values", std::move(values)},
                                 {"changes", std::move(changes)}});
    }
  }
  return {Figure{"history", "", "An upright line stands before the first run of a new level.", tracks.dump()}, changed};
}

}  // namespace vmcost::tool
