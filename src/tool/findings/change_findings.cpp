// What `ab`, `compare` and `trend` concluded, in brief.
#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "tool/findings/finding.hpp"
#include "tool/results/case_name.hpp"
#include "tool/tracking/trend_text.hpp"
#include "tool/views/wording.hpp"

namespace vmcost::tool {
namespace {

/// Keeps the first few details, and says how many more there are.
void shorten(std::vector<std::string>& details) {
  constexpr std::size_t most = 5;
  if (details.size() > most) {
    const std::size_t rest = details.size() - most + 1;
    details.resize(most - 1);
    details.push_back(fmt::format("And {} more.", rest));
  }
}

std::string count_verdicts(const std::vector<const Comparison*>& pair) {
  std::vector<std::string> counts;
  for (const auto& verdict : names(Verdict{})) {
    if (const auto count = std::ranges::count(pair, verdict.value, &Comparison::verdict); count > 0) {
      counts.push_back(fmt::format("{} {}", count, verdict.name));
    }
  }
  return listed(counts);
}

Finding pair_finding(std::vector<const Comparison*> pair) {
  Finding finding{.topic = "A/B",
                  .headline = fmt::format("{} against {}: {}.", pair.front()->candidate, pair.front()->baseline,
                                          count_verdicts(pair)),
                  .figure = "comparisons"};
  std::erase_if(
      pair, [](const Comparison* one) { return one->verdict != Verdict::worse && one->verdict != Verdict::better; });
  std::ranges::stable_sort(pair, std::greater(), [](const Comparison* one) {
    return one->ratio && *one->ratio > 0 ? std::abs(std::log(*one->ratio)) : HUGE_VAL;
  });
  for (const Comparison* one : pair) {
    finding.details.push_back(fmt::format("{}: {} is {}{}{}.", short_name(one->name), one->metric,
                                          name_of(one->verdict), one->ratio ? ", " + times(*one->ratio) : "",
                                          one->ratio && one->interval ? " (" + times_range(*one->interval) + ")" : ""));
  }
  shorten(finding.details);
  return finding;
}

}  // namespace

std::vector<Finding> findings_of(const ComparisonSet& set) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const Comparison*>> pairs;
  for (const Comparison& one : set.comparisons) {
    pairs[{one.baseline, one.candidate}].push_back(&one);
  }
  std::vector<Finding> findings;
  findings.reserve(pairs.size());
  for (const auto& [sides, pair] : pairs) {
    findings.push_back(pair_finding(pair));
  }
  return findings;
}

std::vector<Finding> findings_of(const Trend& trend) {
  if (trend.judged == 0) {
    return {};
  }
  Finding finding{.topic = "Over time", .figure = "series"};
  finding.headline = trend.changes() == 0
                         ? fmt::format("No lasting change was found in {} series.", trend.judged)
                         : fmt::format("{} in {} series, with {}.", counted(trend.changes(), "lasting change"),
                                       trend.judged, counted(trend.regressions(), "regression"));
  std::vector<std::string> others;
  for (const History& history : trend.histories) {
    for (const Series& series : history.series) {
      for (const Change& change : series.changes) {
        (change.is_regression() ? finding.details : others)
            .push_back(fmt::format("{}, {}: {} went from {} at run {}: {}.", history.track.name,
                                   short_name(series.name), series.metric, describe_levels(series, change),
                                   change.run + 1, describe_verdict(change)));
      }
    }
  }
  finding.details.insert(finding.details.end(), others.begin(), others.end());
  shorten(finding.details);
  return {finding};
}

}  // namespace vmcost::tool
