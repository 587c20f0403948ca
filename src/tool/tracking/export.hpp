// Results for spreadsheets and trackers: one finite figure for each measured case and metric.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tool/comparison/criteria.hpp"
#include "tool/results/estimate.hpp"
#include "tool/results/run.hpp"
#include "vmcost/names.hpp"

namespace vmcost::tool {

enum class ExportFormat { csv, bencher, github_action };

constexpr std::array<Named<ExportFormat>, 3> names(ExportFormat /*tag*/) {
  return {{{ExportFormat::csv, "csv", "a line for each case and metric, and a column for each axis"},
           {ExportFormat::bencher, "bencher", "Bencher Metric Format, for its json_v0 adapter"},
           {ExportFormat::github_action, "github-action", "github-action-benchmark's customSmallerIsBetter"}}};
}

struct Record {
  const Run* run = nullptr;
  const CaseResult* entry = nullptr;
  /// The key in `entry`.
  std::string_view metric;
  Estimate estimate;
  std::size_t rounds = 0;
  schema::Counter meaning;
};

/// Skipped and failed cases give none. Without a choice of metrics, every one is taken.
std::vector<Record> records_of(std::span<const Run> runs, const std::optional<MetricChoice>& metrics);

/// What a tracker may raise an alert on. Disturbed rounds are left out, and so are faults that are expected unless they
/// were asked for by name. Without a choice of metrics, vmcost's cases give their time and key counters, and other
/// programs' cases all that they have.
std::vector<Record> tracked_records_of(std::span<const Run> runs, const std::optional<MetricChoice>& metrics);

std::string to_csv(std::span<const Record> records);

/// A tracker knows a figure by its name alone, so with `labelled` each name begins with its run's label. A tracker
/// also judges by ratios alone, so a figure below its counter's floor is given as that floor.
std::string to_bencher(std::span<const Record> records, bool labelled);
/// Leaves out what `is_for_github_action` refuses.
std::string to_github_action(std::span<const Record> records, bool labelled);

/// The action alerts on every rise, so it can take only a metric whose direction is known.
bool is_for_github_action(const Record& record);

}  // namespace vmcost::tool
