#include "tool/tracking/export.hpp"

#include <algorithm>
#include <cmath>

#include "tool/results/conditions.hpp"

namespace vmcost::tool {
namespace {

std::vector<Record> gather(std::span<const Run> runs, const std::optional<MetricChoice>& metrics, bool for_tracker) {
  const MetricChoice stated = metrics.value_or(MetricChoice());
  const MetricChoice all("all");
  std::vector<Record> records;
  for (const Run& run : runs) {
    for (const CaseResult& entry : run.cases) {
      const auto chosen = (metrics || entry.origin == schema::Origin::vmcost ? stated : all).among({&entry});
      for (const auto& [metric, every_round] : entry.metrics) {
        const bool is_chosen = (!metrics && !for_tracker) || std::ranges::count(chosen, metric) > 0;
        const bool is_expected = for_tracker && expects_faults(entry, metric) && !stated.was_named(metric);
        const auto samples = for_tracker ? sound_rounds(entry, metric) : every_round;
        if (entry.status == Status::measured && is_chosen && !is_expected && samples) {
          const schema::Counter meaning = stated.meaning(metric, entry.origin);
          records.push_back({&run, &entry, metric, estimate_of(*samples, meaning.fold), samples->count(), meaning});
        }
      }
    }
  }
  std::erase_if(records, [](const Record& record) { return !std::isfinite(record.estimate.value); });
  return records;
}

}  // namespace

std::vector<Record> records_of(std::span<const Run> runs, const std::optional<MetricChoice>& metrics) {
  return gather(runs, metrics, false);
}

std::vector<Record> tracked_records_of(std::span<const Run> runs, const std::optional<MetricChoice>& metrics) {
  return gather(runs, metrics, true);
}

}  // namespace vmcost::tool
