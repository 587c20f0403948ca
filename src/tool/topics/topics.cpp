#include "tool/topics/topics.hpp"

#include <algorithm>
#include <map>

#include "tool/findings/overview.hpp"
#include "tool/findings/race.hpp"

namespace vmcost::tool {

Findings findings_of(const Rows& rows) {
  const Rows latest = latest_rows(rows);
  std::vector<Finding> alarms;
  std::vector<Finding> others;
  std::vector<Finding> headlines;
  for (const auto& family : {release_topics(), heap_topics(), pretouch_topics(), synchronization_topics()}) {
    for (const Topic& topic : family) {
      const Finding finding = finding_of(topic, latest);
      const bool is_alarm =
          topic.measures.empty() && !variants_with(tallies_of(topic.race, latest), Tally::Outcome::broken).empty();
      (is_alarm ? alarms : others).push_back(finding);
      if (topic.is_headline && !is_alarm && !finding.sentence.empty()) {
        headlines.push_back(finding);
      }
    }
  }
  if (alarms.empty() && std::ranges::all_of(others, &std::string::empty, &Finding::sentence)) {
    others.insert(others.begin(), overview_finding(latest));
  }
  if (Finding disturbance = disturbance_finding(latest); !disturbance.sentence.empty()) {
    alarms.push_back(std::move(disturbance));
  }

  Findings findings{.all = {alarms.begin(), alarms.end()}};
  std::ranges::copy_if(others, std::back_inserter(findings.all),
                       [](const Finding& finding) { return !finding.sentence.empty() || !finding.figures.empty(); });
  if (!headlines.empty()) {
    Table sentences{.columns = {{}, {}}};
    for (const Finding& alarm : alarms) {
      sentences.rows.push_back({"!", alarm.sentence});
    }
    for (const Finding& finding : std::span(headlines).subspan(1)) {
      sentences.rows.push_back({"*", finding.sentence});
    }
    findings.brief = {headlines.front(), sentences};
  }
  return findings;
}

bool keeps_memory(const Row& row) {
  return row.source->run->from_vmcost() && !row.axis("strategy").empty() && row.value(returned_share.metric) < 0.5;
}

std::string_view short_heading(std::string_view metric) {
  static const std::map<std::string_view, std::string_view> headings{{real_time, "time"},
                                                                     {stall_time.metric, "stall"},
                                                                     {"idle_stall_max_ns", "idle stall"},
                                                                     {returned_share.metric, returned_share.title}};
  return headings.contains(metric) ? headings.at(metric) : "";
}

}  // namespace vmcost::tool
