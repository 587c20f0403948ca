#include "tool/stats/segmentation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace vmcost::tool {
namespace {

/// The cheapest way found to explain the values so far, and where its last stretch begins.
struct Fit {
  double cost = std::numeric_limits<double>::infinity();
  std::size_t start = 0;
};

/// The paper tracks the cost as an exact function of the level. Levels a quarter of a standard deviation apart lose
/// under 2% of a variance a value, and need only an array.
std::vector<double> candidate_levels(std::span<const double> values, double noise) {
  const double step = noise / 4;
  std::vector<double> levels;
  for (const double value : values) {
    for (const double offset : {-2, -1, 0, 1, 2}) {
      levels.push_back((std::round(value / step) + offset) * step);
    }
  }
  std::ranges::sort(levels);
  levels.erase(std::ranges::unique(levels).begin(), levels.end());
  return levels;
}

double loss(std::span<const double> values, double level, double noise) {
  double sum = 0;
  for (const double value : values) {
    const double distance = std::min(std::abs(value - level) / noise, outlier_distance);
    sum += distance * distance;
  }
  return sum;
}

}  // namespace

std::vector<std::size_t> best_cuts(std::span<const double> values, double noise, std::size_t shortest) {
  if (values.size() < 2 * shortest) {
    return {};
  }
  const double penalty = 2 * std::log(static_cast<double>(values.size()));
  const std::vector<double> levels = candidate_levels(values, noise);

  std::vector<Fit> ending_at_level(levels.size());
  std::vector<Fit> best(values.size() + 1);
  best[0].cost = 0;
  for (std::size_t end = shortest; end <= values.size(); ++end) {
    const std::size_t start = end - shortest;
    for (std::size_t i = 0; i < levels.size(); ++i) {
      Fit& fit = ending_at_level[i];
      fit.cost += loss(values.subspan(end - 1, 1), levels[i], noise);
      const double fresh = best[start].cost + penalty + loss(values.subspan(start, shortest), levels[i], noise);
      if (fresh < fit.cost) {
        fit = {fresh, start};
      }
      if (fit.cost < best[end].cost) {
        best[end] = fit;
      }
    }
  }

  std::vector<std::size_t> cuts;
  for (std::size_t start = best.back().start; start != 0; start = best[start].start) {
    cuts.push_back(start);
  }
  std::ranges::reverse(cuts);
  return cuts;
}

}  // namespace vmcost::tool
