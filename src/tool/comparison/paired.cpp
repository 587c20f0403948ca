#include "tool/comparison/paired.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include "tool/comparison/row.hpp"
#include "tool/results/conditions.hpp"
#include "tool/stats/signed_rank.hpp"

namespace vmcost::tool {
namespace {

struct Pairs {
  std::vector<double> before;
  std::vector<double> after;
  std::vector<double> log_ratios;
  bool baseline_disturbed = false;
  bool candidate_disturbed = false;
};

Pairs pair_up(const CaseResult& baseline, const CaseResult& candidate, const schema::Counter& metric, bool only_sound) {
  const Samples& first = *baseline.find(metric.name);
  const Samples& second = *candidate.find(metric.name);
  Pairs pairs;
  for (std::size_t i = 0; i < first.values.size(); ++i) {
    const std::size_t round = first.round_of(i);
    const bool in_baseline = is_spoiled(baseline, metric.name, round);
    const bool in_candidate = is_spoiled(candidate, metric.name, round);
    if (const auto after = second.in_round(round); after && !(only_sound && (in_baseline || in_candidate))) {
      pairs.before.push_back(first.values[i]);
      pairs.after.push_back(*after);
      pairs.log_ratios.push_back(log_ratio(first.values[i], *after, metric.floor));
      pairs.baseline_disturbed |= in_baseline;
      pairs.candidate_disturbed |= in_candidate;
    }
  }
  return pairs;
}

/// The steps from one of the baseline's rounds to the next are what pairs with an unchanged candidate would look like.
/// An interval from n such pairs is about eight median steps ÷ √n wide, and must be narrower than a doubling.
Guard guard_of(const std::vector<double>& baseline, double floor) {
  if (std::abs(median(baseline)) <= floor) {
    return Guard::needless;
  }
  std::vector<double> steps;
  for (std::size_t i = 0; i < baseline.size(); ++i) {
    steps.push_back(std::abs(log_ratio(baseline[i], baseline[(i + 1) % baseline.size()], floor)));
  }
  const double width = 8 * median(steps) / std::sqrt(static_cast<double>(steps.size()));
  return width < std::numbers::ln2 ? Guard::guarded : Guard::too_noisy;
}

/// `loss` and `range` are logarithms that rise as things get worse. Each test only gets truer as they do, which is why a
/// slower round can never turn a failure into a pass.
bool looks_worse(double loss, Interval range, Guard guard, double threshold) {
  // On a shared machine no budget narrows every interval to the threshold, so a gate can rule out only this much.
  const double tolerated = std::log(1.3);
  const double least = std::log1p(threshold);
  const double gross = std::max(std::numbers::ln2, least);
  if (guard != Guard::guarded) {
    return loss > gross || (loss > least && range.low > 0);
  }
  return range.high > gross || (loss > least && (range.low > 0 || range.high > tolerated));
}

void judge_pairs(PairedRow& result, const Pairs& pairs, const schema::Counter& meaning, const Criteria& criteria,
                 double risk) {
  Comparison& row = result.row;
  row.baseline_value = median(pairs.before);
  row.candidate_value = median(pairs.after);
  const double least = std::log1p(criteria.threshold);
  const double shift = pseudo_median(pairs.log_ratios);
  const double loss = meaning.better == schema::Direction::higher ? -shift : shift;
  const auto range = signed_rank_interval(pairs.log_ratios, 1 - criteria.confidence);
  const auto strict = signed_rank_interval(pairs.log_ratios, risk);
  conclude(row, shift, range, strict && !strict->contains(0), meaning, criteria.threshold);
  if (!range) {
    row.in_doubt = loss > least;
    return;
  }
  row.guard = guard_of(pairs.before, meaning.floor);
  const Interval losses = meaning.better == schema::Direction::higher ? Interval{-range->high, -range->low} : *range;
  row.in_doubt = row.verdict == Verdict::inconclusive && looks_worse(loss, losses, row.guard, criteria.threshold);
  result.is_settled =
      strict && (strict->low > least || strict->high < -least || (-least <= strict->low && strict->high <= least));
  result.wants_rounds = row.in_doubt || (std::abs(shift) > least && !range->contains(0));
}

}  // namespace

PairedRow compare_paired(Comparison row, const CaseResult* baseline, const CaseResult* candidate,
                         const Criteria& criteria, double risk) {
  std::optional<PairedRow> paired;
  row = judge_row(std::move(row), baseline, candidate, criteria, [&](Comparison& one, const schema::Counter& meaning) {
    const std::size_t fewest = fewest_pairs(1 - criteria.confidence);
    Pairs pairs = pair_up(*baseline, *candidate, meaning, true);
    if (pairs.log_ratios.size() < fewest) {
      pairs = pair_up(*baseline, *candidate, meaning, false);
    }
    one.guard = Guard::too_noisy;
    one.baseline_samples = one.candidate_samples = pairs.log_ratios.size();
    if (pairs.log_ratios.size() < fewest) {
      one.note = fmt::format("only {} of the {} pairs that an interval needs", pairs.log_ratios.size(), fewest);
    }
    PairedRow& result = paired.emplace(PairedRow{.row = one, .wants_rounds = true});
    if (!pairs.log_ratios.empty()) {
      judge_pairs(result, pairs, meaning, criteria, risk);
    }
    one = result.row;
    note_disturbance(one, pairs.baseline_disturbed, pairs.candidate_disturbed);
    if (pairs.baseline_disturbed || pairs.candidate_disturbed) {
      result = {.wants_rounds = true};
    }
  });
  if (paired) {
    return {std::move(row), paired->is_settled, paired->wants_rounds};
  }
  // Of the rows that need no statistics, only a race with too few trials gains from more.
  const bool is_open = row.verdict == Verdict::inconclusive && row.guard == Guard::guarded;
  const bool in_doubt = row.in_doubt;
  return {std::move(row), !is_open, in_doubt};
}

}  // namespace vmcost::tool
