#include "tool/comparison/comparison.hpp"

#include <algorithm>
#include <cmath>

namespace vmcost::tool {

std::optional<double> Comparison::detectable() const {
  if (!interval || interval->low <= 0 || !std::isfinite(interval->high)) {
    return std::nullopt;
  }
  return std::sqrt(interval->high / interval->low) - 1;
}

void ComparisonSet::set_units(const std::map<std::string, schema::Unit>& units) {
  const auto set = [&](auto& entry) {
    if (const auto unit = units.find(entry.metric); unit != units.end()) {
      entry.unit = unit->second;
    }
  };
  std::ranges::for_each(comparisons, set);
  std::ranges::for_each(rankings, set);
}

double log_ratio(double before, double after, double floor) {
  // It ranks above any real logarithm, and its means with real ones still overflow on the way back.
  constexpr double unbounded = 1e4;
  if (before == after || (floor > 0 && before <= floor && after <= floor)) {
    return 0;
  }
  if (before > 0 && after > 0) {
    return std::log(after) - std::log(before);
  }
  if (before < 0 && after < 0) {
    return std::log(-before) - std::log(-after);
  }
  return after > before ? unbounded : -unbounded;
}

Verdict verdict_on_move(bool rose, const schema::Counter& meaning) {
  using enum schema::Direction;
  if (meaning.better != lower && meaning.better != higher) {
    return Verdict::changed;
  }
  if (rose == (meaning.better == lower)) {
    return Verdict::worse;
  }
  return meaning.is_presumed ? Verdict::changed : Verdict::better;
}

void conclude(Comparison& row, double shift, std::optional<Interval> range, bool is_shown,
              const schema::Counter& meaning, double threshold) {
  const double least = std::log1p(threshold);
  if (is_shown && std::abs(shift) > least) {
    row.verdict = verdict_on_move(shift > 0, meaning);
  } else {
    row.verdict = range && -least <= range->low && range->high <= least ? Verdict::same : Verdict::inconclusive;
  }
  if (std::min(row.baseline_value, row.candidate_value).value_or(0) < -meaning.floor) {
    row.add_note("a negative figure has no ratio");
    return;
  }
  row.ratio = std::exp(shift);
  if (range) {
    row.interval = {std::exp(range->low), std::exp(range->high)};
    row.bound = std::exp(meaning.better == schema::Direction::higher ? -range->low : range->high);
  }
}

}  // namespace vmcost::tool
