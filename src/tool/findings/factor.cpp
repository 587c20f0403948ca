#include "tool/findings/factor.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tool/views/wording.hpp"

namespace vmcost::tool {

std::string Factor::text(std::string_view words) const {
  return fmt::format("{}{}{} ({})", times(value), words.empty() ? "" : " ", words, times_range(interval));
}

std::optional<Factor> excess(const Samples* larger, const Samples* smaller, double least) {
  if (larger == nullptr || smaller == nullptr) {
    return std::nullopt;
  }
  const auto interval = ratio_interval(smaller->values, larger->values, factor_confidence);
  if (!interval || interval->low <= 1) {
    return std::nullopt;
  }
  const double value = larger->typical() / smaller->typical();
  if (value < least) {
    return std::nullopt;
  }
  // The interval is for the geometric means, and may just miss the ratio of the medians that the reader sees.
  return Factor{value, {std::min(interval->low, value), std::max(interval->high, value)}};
}

std::optional<Factor> excess(const Row& larger, const Row& smaller, std::string_view metric, double least) {
  return excess(larger.entry->find(metric), smaller.entry->find(metric), least);
}

std::string time_beside(const Row& row, const Row& baseline, std::string_view metric) {
  if (const auto longer = excess(row, baseline, metric)) {
    return ", " + longer->text("as long");
  }
  if (const auto shorter = excess(baseline, row, metric)) {
    return ", " + shorter->text("shorter");
  }
  return row.is_repeated() && baseline.is_repeated() ? ", not clearly different" : ", in a single round";
}

}  // namespace vmcost::tool
