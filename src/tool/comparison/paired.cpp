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

/// The steps from one of the baseline's rounds to the next are at least as large as the differences within pairs would
/// be for an unchanged candidate. An interval from n such pairs reaches up by about four median steps ÷ √n.
Guard guard_of(const std::vector<double>& baseline, double floor) {
  if (std::abs(median(baseline)) <= floor) {
    return Guard::needless;
  }
  std::vector<double> steps;
  steps.reserve(baseline.size());
  for (std::size_t i = 0; i < baseline.size(); ++i) {
    steps.push_back(std::abs(log_ratio(baseline[i], baseline[(i + 1) % baseline.size()], floor)));
  }
  const double reach = 4 * median(steps) / std::sqrt(static_cast<double>(steps.size()));
  return reach < std::numbers::ln2 ? Guard::guarded : Guard::too_noisy;
}

/// `loss` and `range` are logarithms that rise as things get worse. Each test only gets truer as they do, which is why
/// a slower round can never turn a failure into a pass.
bool looks_worse(double loss, Interval range, Guard guard, double threshold) {
  // On a shared machine no budget narrows every interval to the threshold, so a gate can rule out only this much.
  const double tolerated = std::log(1.25);
  const double least = std::log1p(threshold);
  const double gross = std::max(std::numbers::ln2, least);
  if (guard != Guard::guarded) {
    return loss > gross || (loss > least && range.low > 0);
  }
  return range.high > gross || (loss > least && (range.low > 0 || range.high > tolerated));
}

Pairs pairs_to_judge(const CaseResult& baseline, const CaseResult& candidate, const schema::Counter& metric,
                     std::size_t fewest) {
  const Pairs sound = pair_up(baseline, candidate, metric, true);
  return sound.log_ratios.size() >= fewest ? sound : pair_up(baseline, candidate, metric, false);
}

Outlook judge_pairs(Comparison& row, const Pairs& pairs, const schema::Counter& meaning, const Criteria& criteria,
                    double risk) {
  row.guard = Guard::too_noisy;
  row.baseline_samples = row.candidate_samples = pairs.log_ratios.size();
  if (pairs.log_ratios.empty()) {
    return Outlook::urgent;
  }
  row.baseline_value = median(pairs.before);
  row.candidate_value = median(pairs.after);
  const bool more_is_better = meaning.better == schema::Direction::higher;
  const double least = std::log1p(criteria.threshold);
  const double shift = pseudo_median(pairs.log_ratios);
  const double loss = more_is_better ? -shift : shift;
  const auto range = signed_rank_interval(pairs.log_ratios, 1 - criteria.confidence);
  const auto strict = signed_rank_interval(pairs.log_ratios, risk);
  conclude(row, shift, range, strict && !strict->contains(0), meaning, criteria.threshold);
  if (!range) {
    row.add_note(fmt::format("only {} of the {} pairs that an interval needs", pairs.log_ratios.size(),
                             fewest_pairs(1 - criteria.confidence)));
    row.in_doubt = loss > least;
    return Outlook::urgent;
  }
  row.guard = guard_of(pairs.before, meaning.floor);
  const Interval losses = more_is_better ? Interval{-range->high, -range->low} : *range;
  row.in_doubt = row.verdict == Verdict::inconclusive && looks_worse(loss, losses, row.guard, criteria.threshold);
  if (pairs.baseline_disturbed || pairs.candidate_disturbed) {
    return Outlook::urgent;
  }
  if (strict && (strict->low > least || strict->high < -least || (-least <= strict->low && strict->high <= least))) {
    return Outlook::settled;
  }
  return row.in_doubt || (std::abs(shift) > least && !range->contains(0)) ? Outlook::urgent : Outlook::open;
}

/// Of the rows that need no statistics, only a race that is undecided gains from more rounds.
Outlook outlook_without_statistics(const Comparison& row) {
  if (row.verdict != Verdict::inconclusive || row.guard != Guard::guarded) {
    return Outlook::settled;
  }
  return row.in_doubt ? Outlook::urgent : Outlook::open;
}

}  // namespace

PairedRow compare_paired(Comparison row, const CaseResult* baseline, const CaseResult* candidate,
                         const Criteria& criteria, double risk) {
  std::optional<Outlook> outlook;
  row = judge_row(std::move(row), baseline, candidate, criteria, [&](Comparison& one, const schema::Counter& meaning) {
    const Pairs pairs = pairs_to_judge(*baseline, *candidate, meaning, fewest_pairs(1 - criteria.confidence));
    outlook = judge_pairs(one, pairs, meaning, criteria, risk);
    note_disturbance(one, pairs.baseline_disturbed, pairs.candidate_disturbed);
  });
  return {outlook.value_or(outlook_without_statistics(row)), std::move(row)};
}

}  // namespace vmcost::tool
