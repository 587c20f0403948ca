// What `ab`, `compare` and `trend` concluded, in brief.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "schema/case_name.hpp"
#include "tool/findings/general_findings.hpp"
#include "tool/text/wording.hpp"
#include "tool/tracking/trend_text.hpp"

namespace vmcost::tool {
namespace {

/// Remarks gathered under their subjects, so that a case's long name stands once. Only the first few are kept.
class Remarks {
 public:
  void add(const std::string& subject, const std::string& remark) {
    const auto [place, is_new] = index_.try_emplace(subject, index_.size());
    if (place->second >= most) {
      return;
    }
    if (is_new) {
      lines_.push_back(subject + ": " + remark + ".");
    } else {
      lines_[place->second].insert(lines_[place->second].size() - 1, "; " + remark);
    }
  }

  std::vector<std::string> sentences() const {
    std::vector<std::string> shown = lines_;
    if (index_.size() > most) {
      shown.push_back(fmt::format("The plot has {}.", counted(index_.size() - most, "more case")));
    }
    return shown;
  }

 private:
  static constexpr std::size_t most = 4;
  std::vector<std::string> lines_;
  std::map<std::string, std::size_t> index_;
};

/// What a reader must not miss comes first.
constexpr std::array urgent_verdicts{Verdict::worse, Verdict::error, Verdict::changed, Verdict::better};

double size_of(std::optional<double> ratio) { return ratio > 0 ? std::abs(std::log(ratio.value_or(1))) : HUGE_VAL; }

std::string count_verdicts(const std::vector<const Comparison*>& pair) {
  std::vector<std::string> counts;
  for (const auto& verdict : names(Verdict{})) {
    if (const auto count = std::ranges::count(pair, verdict.value, &Comparison::verdict); count > 0) {
      counts.push_back(fmt::format("{} {}", count, verdict.name));
    }
  }
  return listed(counts);
}

std::string describe(const Comparison& one) {
  if (one.verdict == Verdict::error) {
    return one.metric + " could not be measured";
  }
  std::string text =
      fmt::format("{} {}{}", one.metric, one.verdict == Verdict::changed ? "" : "is ", name_of(one.verdict));
  if (const std::string figures = figures_of(one); !figures.empty()) {
    text += ", " + figures;
  }
  if (one.ratio && std::isnormal(*one.ratio)) {
    text += ", " + ratio_in_words(*one.ratio) +
            (one.interval ? " (" + factor_range(one.interval->low, one.interval->high) + ")" : "");
  }
  return text;
}

Finding pair_finding(const std::vector<const Comparison*>& pair) {
  Finding finding{.topic = "A/B",
                  .headline = fmt::format("{} against {}: {}.", pair.front()->candidate, pair.front()->baseline,
                                          count_verdicts(pair)),
                  .evidence = {pair.front()}};
  Remarks remarks;
  bool needs_note = false;
  for (const Comparison* one : pair) {
    if (std::ranges::count(urgent_verdicts, one->verdict) > 0) {
      remarks.add(std::string(schema::short_name(one->name)), describe(*one));
      needs_note |= does_not_divide(*one);
    }
  }
  finding.details = remarks.sentences();
  if (needs_note) {
    finding.details.emplace_back(quotient_note);
  }
  return finding;
}

/// The regressions, or all other changes, the largest first. Each has a finding of its own, and so a link of its own.
std::optional<Finding> changes_finding(const Trend& trend, bool regressions) {
  std::multimap<double, std::tuple<const Track*, const Series*, const Change*>, std::greater<>> changes;
  for (const History& history : trend.histories) {
    for (const Series& series : history.series) {
      for (const Change& change : series.changes) {
        if (change.is_regression() == regressions) {
          changes.emplace(size_of(change.ratio()), std::tuple(&history.track, &series, &change));
        }
      }
    }
  }
  if (changes.empty()) {
    return std::nullopt;
  }
  Finding finding{.topic = "Over time", .figure = "series"};
  Remarks remarks;
  for (const auto& [size, found] : changes) {
    const auto [track, series, change] = found;
    remarks.add(fmt::format("{}, {}", track->name, schema::short_name(series->name)),
                fmt::format("{} went from {} at {} ({})", series->metric, describe_levels(*series, *change),
                            run_in_words(*track, change->run), describe_verdict(*change)));
    finding.evidence.emplace_back(series);
  }
  const auto [track, series, largest] = changes.begin()->second;
  finding.headline =
      fmt::format("In {} series there {} {}{}. {} began at {}.", trend.judged, changes.size() == 1 ? "is" : "are",
                  counted(changes.size(), regressions ? "regression" : "lasting change"),
                  regressions ? "" : " that no gate would fail", changes.size() == 1 ? "It" : "The largest",
                  run_in_words(*track, largest->run));
  finding.details = remarks.sentences();
  return finding;
}

}  // namespace

std::vector<const Comparison*> most_urgent_first(const ComparisonSet& set) {
  std::vector<const Comparison*> ordered;
  std::ranges::transform(set.comparisons, std::back_inserter(ordered), [](const Comparison& one) { return &one; });
  std::ranges::sort(ordered, {}, [](const Comparison* one) {
    const auto urgency = std::ranges::find(urgent_verdicts, one->verdict) - urgent_verdicts.begin();
    return std::tuple(urgency, one->verdict == Verdict::same, one->verdict, -size_of(one->ratio), one);
  });
  return ordered;
}

std::string figures_of(const Comparison& one) {
  const schema::Unit unit = one.meaning().unit;
  return one.baseline_value && one.candidate_value
             ? fmt::format("{} against {}", readable(unit, *one.candidate_value), readable(unit, *one.baseline_value))
             : "";
}

bool does_not_divide(const Comparison& one) {
  const double quotient = one.candidate_value.value_or(0) / one.baseline_value.value_or(0);
  return one.ratio && std::isnormal(*one.ratio) && std::isnormal(quotient) &&
         std::abs((*one.ratio / quotient) - 1) > 0.03;
}

std::string run_in_words(const Track& track, std::size_t index) {
  const Run& run = *track.runs[index];
  // Without a label, the commit is most often in the name of the file or of its folder.
  const std::filesystem::path file = run.file.parent_path().filename() / run.file.filename();
  return describe_run(track, index) + (run.context.find("label.commit") ? "" : ", " + file.string());
}

std::vector<Finding> findings_of(const ComparisonSet& set) {
  std::vector<std::vector<const Comparison*>> pairs;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> places;
  for (const Comparison* one : most_urgent_first(set)) {
    const auto [place, is_new] = places.try_emplace({one->baseline, one->candidate}, pairs.size());
    (is_new ? pairs.emplace_back() : pairs[place->second]).push_back(one);
  }
  std::vector<Finding> findings(pairs.size());
  std::ranges::transform(pairs, findings.begin(), pair_finding);
  if (!findings.empty() && set.confidence > 0) {
    findings.front().details.push_back(
        fmt::format("Changes under {:g}% count as none, and the intervals hold together with {:g}% confidence.",
                    set.threshold * 100, set.confidence * 100));
  }
  return findings;
}

std::vector<Finding> findings_of(const Trend& trend) {
  std::vector<Finding> findings;
  for (const bool regressions : {true, false}) {
    if (auto finding = changes_finding(trend, regressions)) {
      findings.push_back(std::move(*finding));
    }
  }
  if (findings.empty() && trend.judged > 0) {
    findings.push_back({.topic = "Over time",
                        .headline = fmt::format("No lasting change was found in {} series.", trend.judged),
                        .figure = "series"});
  }
  return findings;
}

}  // namespace vmcost::tool
