#include "tool/tracking/shifts.hpp"

#include <algorithm>
#include <cmath>

#include "tool/comparison/stored.hpp"

namespace vmcost::tool {
namespace {

using Values = std::span<const Estimate>;

/// Three or four runs may agree by chance. A shift from them must be at least this large, and a smaller one is a doubt.
constexpr double least_early_shift = 1.0 / 3;
/// A creep has ended once it has gone no further for this many runs.
constexpr std::size_t patience = 10;

double middle(Values values) {
  std::vector<double> medians(values.size());
  std::ranges::transform(values, medians.begin(), &Estimate::value);
  return median(medians);
}

/// Whether three in four pairs of the values are in that order. Among many cuts one has unusually steady runs before
/// it, so the runs that lead up to a creep must bear it out.
bool keeps_moving(Values values, double direction) {
  constexpr std::size_t fewest = 8;
  constexpr std::size_t most = 64;
  const std::size_t stride = 1 + (values.size() / most);
  std::size_t pairs = 0;
  std::size_t ordered = 0;
  for (std::size_t i = 0; i < values.size(); i += stride) {
    for (std::size_t j = i + stride; j < values.size(); j += stride, ++pairs) {
      ordered += (values[j].value - values[i].value) * direction > 0 ? 1U : 0U;
    }
  }
  return values.size() >= fewest && 4 * ordered >= 3 * pairs;
}

/// Walks along the series once, so that a later run never changes what was found before it.
class Follower {
 public:
  Follower(Values values, const schema::Counter& meaning, const Criteria& criteria)
      : values_(values), meaning_(meaning), criteria_(criteria), levelled_(values.begin(), values.end()) {}

  std::vector<Shift> find_shifts() {
    for (std::size_t at = lasting_runs; at + lasting_runs <= values_.size(); ++at) {
      // A creep is lost in the runs just before it, so these are also held against ever earlier ones.
      for (std::size_t gap = 0; at >= level_start_ + lasting_runs; gap = std::max(2 * gap, lasting_runs)) {
        const std::size_t earliest = std::min(at, std::max(level_start_ + lasting_runs, enough_runs));
        const std::size_t cut = std::max(at - std::min(at, gap), earliest);
        if (has_shifted(cut, at)) {
          record(cut, at);
          break;
        }
        if (cut == earliest) {
          break;
        }
      }
    }
    for (Shift& shift : shifts_) {
      shift.lasts = shift.lasts && is_past_threshold(shift.before, values_.back().value, shift.after - shift.before);
    }
    return shifts_;
  }

  std::vector<Estimate> usual_for_latest(std::size_t recent) const {
    const auto looks_worse = [&](std::size_t cut, Values latest) {
      const Comparison row = judge(usual_before(cut), latest);
      // Among many cuts, the few runs before an early one often agree by chance.
      return row.verdict == Verdict::worse || (row.in_doubt && cut >= enough_runs);
    };
    const std::size_t last = values_.size() - 1;
    const std::size_t reach = std::min(values_.size(), std::max(recent, 2 * remembered_runs));
    std::size_t cut = std::max(values_.size() - reach, level_start_ + lasting_runs);
    for (; cut < last; ++cut) {
      // An older stretch counts only while it is still creeping.
      const Values since = values_.subspan(cut);
      if ((since.size() <= recent || keeps_moving(since, values_.back().value - middle(usual_before(cut)))) &&
          looks_worse(cut, since.last(1)) && looks_worse(cut, since.last(std::min(since.size(), recent)))) {
        break;
      }
    }
    const Values usual = cut < last || !shifts_.empty() ? usual_before(std::min(cut, last)) : Values();
    return {usual.begin(), usual.end()};
  }

 private:
  /// A level that the series has left, and may come back to.
  struct Departure {
    std::size_t shift = 0;
    std::vector<Estimate> usual;
  };

  Comparison judge(Values earlier, Values later) const {
    Comparison row;
    judge_stored(row, earlier, later, meaning_, criteria_);
    return row;
  }

  /// A level has its runs' medians to vouch for it, as a single run has its rounds.
  Comparison judge_level(Values earlier, Values later) const {
    std::vector<Estimate> medians(later.size());
    std::ranges::transform(later, medians.begin(), [](const Estimate& run) { return Estimate{run.value}; });
    return judge(earlier, medians);
  }

  Values usual_before(std::size_t cut) const {
    return Values(levelled_).first(cut).last(std::min(cut, remembered_runs));
  }
  double level_at(std::size_t at) const { return middle(values_.subspan(at, lasting_runs)); }
  double distance(double from, double to) const { return log_ratio(from, to, meaning_.floor); }

  bool is_past_threshold(double from, double to, double direction) const {
    return std::copysign(1, direction) * distance(from, to) > std::log1p(criteria_.threshold);
  }

  /// Whether every run of the level that begins `at` lies beyond the noise of the runs before `cut`.
  bool has_shifted(std::size_t cut, std::size_t at) const {
    const Values usual = usual_before(cut);
    const double before = middle(usual);
    const auto [low, high] = std::ranges::minmax(values_.subspan(at, lasting_runs), {}, &Estimate::value);
    const Estimate mildest{std::clamp(before, low.value, high.value)};
    const double rise = mildest.value - before;
    const double least = cut < enough_runs ? std::max(criteria_.threshold, least_early_shift) : criteria_.threshold;
    return std::abs(distance(before, mildest.value)) > std::log1p(least) &&
           judge_level(usual, {&mildest, 1}).has_moved() &&
           (cut == at || keeps_moving(values_.first(at).subspan(cut - std::min(cut, enough_runs)), rise));
  }

  void record(std::size_t cut, std::size_t at) {
    Shift shift{.index = at, .shown_at = at, .before = middle(usual_before(cut)), .after = level_at(at)};
    const double rise = shift.after - shift.before;
    const auto progress = [&](double value) { return (value - shift.before) / rise; };
    while (shift.index > level_start_ + lasting_runs && progress(values_[shift.index - 1].value) > 0.5) {
      --shift.index;
    }
    // A step is taken from one run to the next, and from the few before it to the few after.
    shift.is_creep = progress(values_[shift.index].value) - progress(values_[shift.index - 1].value) < 1.0 / 3 ||
                     progress(level_at(shift.index)) - progress(level_at(shift.index - lasting_runs)) < 0.5;
    for (std::size_t next = at; shift.is_creep && next + lasting_runs <= values_.size(); ++next) {
      if (next <= shift.shown_at + patience && progress(level_at(next)) > progress(shift.after)) {
        shift.shown_at = next;
        shift.after = level_at(next);
      }
    }
    const Values usual = usual_before(std::min(cut, shift.index));
    const Values since = values_.subspan(shift.shown_at);
    shift.in_doubt = !judge_level(usual, since.last(std::min(since.size(), remembered_runs))).has_moved() ||
                     !judge_level(usual, since.last(1)).has_moved();
    note_return(shift, {usual.begin(), usual.end()});
    shifts_.push_back(shift);
    level_up_to(shift, std::min(cut, shift.index));
  }

  /// A shift that stops short of an old level is no more a return to it than one that goes past it.
  void note_return(Shift& shift, std::vector<Estimate> usual) {
    const auto undone = std::ranges::find_if(departures_, [&](const Departure& departure) {
      return shift.index < shifts_[departure.shift].shown_at + remembered_runs &&
             !judge_level(departure.usual, values_.subspan(shift.shown_at, lasting_runs)).may_have_moved();
    });
    shift.is_return = undone != departures_.end();
    std::for_each(undone, departures_.end(),
                  [&](const Departure& departure) { shifts_[departure.shift].lasts = false; });
    departures_.erase(undone, departures_.end());
    if (!shift.is_return) {
      departures_.push_back({shifts_.size(), std::move(usual)});
    }
  }

  /// Moves the earlier runs to the new level. They go on showing the noise there, and the shift is not taken for noise.
  void level_up_to(const Shift& shift, std::size_t cut) {
    const std::size_t start = shift.is_creep ? shift.shown_at : shift.index;
    for (std::size_t i = cut - std::min(cut, remembered_runs); i < start; ++i) {
      const double level = i < (shift.is_creep ? cut : start) ? shift.before : level_at(i - 1);
      const auto moved = [&](double value) {
        const double to = level > meaning_.floor ? value * shift.after / level : value + shift.after - level;
        return std::isfinite(to) ? to : shift.after;
      };
      auto& [value, range] = levelled_[i];
      value = moved(value);
      if (range) {
        range = {moved(range->low), moved(range->high)};
      }
    }
    level_start_ = start;
  }

  Values values_;
  const schema::Counter& meaning_;
  const Criteria& criteria_;
  std::vector<Estimate> levelled_;
  std::size_t level_start_ = 0;
  std::vector<Shift> shifts_;
  std::vector<Departure> departures_;
};

}  // namespace

Course follow(Values runs, const schema::Counter& meaning, const Criteria& criteria, std::size_t recent) {
  Follower follower(runs, meaning, criteria);
  return {follower.find_shifts(), follower.usual_for_latest(recent)};
}

}  // namespace vmcost::tool
