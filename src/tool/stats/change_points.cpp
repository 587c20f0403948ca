#include "tool/stats/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tool/stats/segmentation.hpp"
#include "tool/stats/summary.hpp"

namespace vmcost::tool {
namespace {

using Values = std::span<const double>;

/// The values on a scale where noise is the same at every level.
std::vector<double> on_even_scale(Values values, double floor) {
  std::vector<double> scaled(values.begin(), values.end());
  if (std::ranges::min(values) + floor > 0) {
    std::ranges::transform(values, scaled.begin(), [&](double value) { return std::log(value + floor); });
  } else if (const double largest = std::max(std::ranges::max(values), -std::ranges::min(values)); largest > 0) {
    std::ranges::transform(values, scaled.begin(), [&](double value) { return value / largest; });
  }
  return scaled;
}

/// The standard deviation about a level, from the median step between neighbours, which shifts and spikes hardly move.
double noise_of(Values values) {
  constexpr double median_of_half_normal = 0.6745;
  // Counts can repeat exactly.
  constexpr double least_noise = 1e-3;
  std::vector<double> steps;
  for (std::size_t i = 1; i < values.size(); ++i) {
    steps.push_back(std::abs(values[i] - values[i - 1]));
  }
  return std::max(median(steps) / median_of_half_normal / std::numbers::sqrt2, least_noise);
}

/// A stretch's mean, and its values' distances from it, after pulling in those further than `reach` from its median.
struct Level {
  double centre = 0;
  std::vector<double> residuals;

  Level(Values values, double reach) {
    const double middle = median(values);
    for (const double value : values) {
      residuals.push_back(std::clamp(value, middle - reach, middle + reach));
    }
    centre = mean(residuals);
    for (double& residual : residuals) {
      residual -= centre;
    }
  }
};

/// Student's test of the two levels. A spike counts as no taller than the shift, so that it cannot hide one; and runs
/// that resemble their neighbours, as on a drifting machine, count as fewer.
double chance_under_noise(Values before, Values after, double noise) {
  const double reach = std::max(std::abs(median(after) - median(before)), outlier_distance * noise);
  const Level old_level(before, reach);
  const Level new_level(after, reach);
  double squares = 0;
  double neighbour_products = 0;
  for (const Level* level : {&old_level, &new_level}) {
    double previous = 0;
    for (const double residual : level->residuals) {
      squares += residual * residual;
      neighbour_products += residual * previous;
      previous = residual;
    }
  }
  if (squares == 0) {
    return old_level.centre == new_level.centre ? 1 : 0;
  }
  const double correlation = std::clamp(neighbour_products / squares, 0.0, 0.9);
  const auto old_count = static_cast<double>(before.size());
  const auto new_count = static_cast<double>(after.size());
  const double freedom = old_count + new_count - 2;
  const double variance =
      squares / freedom * ((1 / old_count) + (1 / new_count)) * (1 + correlation) / (1 - correlation);
  return two_sided_p((new_level.centre - old_level.centre) / std::sqrt(variance), freedom);
}

/// Some cases have a slow mode that comes and goes, which is nothing like normal noise. This is the chance that the
/// shorter stretch is a streak of a mode that the longer one shows too; 1 if too few of its runs are at its own level.
double chance_of_streak(Values before, Values after) {
  const Values shorter = after.size() <= before.size() ? after : before;
  const Values longer = after.size() <= before.size() ? before : after;
  const double usual = median(longer);
  const double step = median(shorter) - usual;
  const auto count_beyond = [&](Values values, double share) {
    return static_cast<double>(
        std::ranges::count_if(values, [&](double value) { return (value - usual) / step > share; }));
  };
  const double streak = step == 0 ? 0 : count_beyond(shorter, 1.0 / 3);
  return streak < lasting_runs ? 1
                               : std::pow(count_beyond(longer, 2.0 / 3) / static_cast<double>(longer.size()), streak);
}

bool far_enough(double a, double b, const ShiftRules& rules) {
  return std::abs(a - b) > std::max(rules.floor, rules.threshold * std::min(std::abs(a), std::abs(b)));
}

/// A series cut into stretches. Cut `i` lies between stretch `i` and stretch `i + 1`.
class Partition {
 public:
  Partition(Values values, const ShiftRules& rules)
      : values_(values),
        scaled_(on_even_scale(values, rules.floor)),
        noise_(noise_of(scaled_)),
        rules_(rules),
        cuts_(best_cuts(scaled_, noise_, lasting_runs)) {}

  /// Removes the least convincing cut until all that remain pass, since each removal changes its neighbours' evidence.
  void drop_doubtful_cuts() {
    while (!cuts_.empty()) {
      std::vector<double> chances(cuts_.size());
      for (std::size_t i = 0; i < cuts_.size(); ++i) {
        chances[i] = chance_of(i);
      }
      const auto worst = std::ranges::max_element(chances);
      if (*worst <= rules_.false_alarm_rate) {
        return;
      }
      cuts_.erase(cuts_.begin() + (worst - chances.begin()));
    }
  }

  /// Steps that are each below the threshold are reported where their sum passes it.
  std::vector<ChangePoint> shifts() const {
    std::vector<ChangePoint> found;
    std::size_t last_reported = 0;
    for (std::size_t to = 1; to <= cuts_.size(); ++to) {
      const std::size_t from = far_enough(level(to - 1), level(to), rules_) ? to - 1 : last_reported;
      if (far_enough(level(from), level(to), rules_)) {
        found.push_back({.index = cuts_[to - 1], .before = level(from), .after = level(to), .lasts = lasts(from, to)});
        last_reported = to;
      }
    }
    return found;
  }

 private:
  Values stretch(Values of, std::size_t i) const {
    const std::size_t begin = i == 0 ? 0 : cuts_[i - 1];
    return of.subspan(begin, (i == cuts_.size() ? of.size() : cuts_[i]) - begin);
  }

  double level(std::size_t i) const { return median(stretch(values_, i)); }

  double chance_of(std::size_t cut) const {
    const Values before = stretch(scaled_, cut);
    const Values after = stretch(scaled_, cut + 1);
    const auto places = static_cast<double>(scaled_.size() - (2 * lasting_runs) + 1);
    return std::max(places * chance_under_noise(before, after, noise_), chance_of_streak(before, after));
  }

  /// A repair need not wait until it is a stretch of its own: the last run will do if it is clearly back, or the last
  /// two if they are nearer the old level.
  bool lasts(std::size_t from, std::size_t to) const {
    const double old_level = median(stretch(scaled_, from));
    const double step = median(stretch(scaled_, to)) - old_level;
    const auto height = [&](double value) { return step > 0 ? value - old_level : old_level - value; };
    const double final_height = height(median(stretch(scaled_, cuts_.size())));
    const double last = height(scaled_.back());
    const double last_but_one = height(scaled_[scaled_.size() - 2]);
    const bool repaired =
        last < final_height / 2 && (last_but_one < final_height / 2 || final_height - last > outlier_distance * noise_);
    const bool undone = final_height < std::min(std::abs(step) / 2, outlier_distance * noise_);
    return !repaired && !undone && far_enough(level(from), level(cuts_.size()), rules_);
  }

  Values values_;
  std::vector<double> scaled_;
  double noise_;
  ShiftRules rules_;
  std::vector<std::size_t> cuts_;
};

}  // namespace

std::vector<ChangePoint> find_shifts(std::span<const double> values, const ShiftRules& rules) {
  if (values.size() < 2 * lasting_runs) {
    return {};
  }
  Partition partition(values, rules);
  partition.drop_doubtful_cuts();
  return partition.shifts();
}

}  // namespace vmcost::tool
