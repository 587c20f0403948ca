#include "tool/comparison/row.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tool/results/conditions.hpp"

namespace vmcost::tool {
namespace {

bool failed(const CaseResult* side) { return side != nullptr && side->status == Status::error; }

std::optional<double> value_of(const CaseResult* side, std::string_view metric) {
  return side && side->status == Status::measured ? side->typical(metric) : std::nullopt;
}

std::string why_absent(const CaseResult* side, std::string_view label) {
  if (!side) {
    return fmt::format("not in {}", label);
  }
  if (side->status == Status::measured) {
    return fmt::format("{} does not report this metric", label);
  }
  return fmt::format("{} in {}{}{}", failed(side) ? "failed" : "skipped", label, side->reason.empty() ? "" : ": ",
                     side->reason);
}

void explain_absence(Comparison& row, const CaseResult* baseline, const CaseResult* candidate) {
  const bool before = row.baseline_value.has_value();
  const bool after = row.candidate_value.has_value();
  if (failed(baseline) || failed(candidate)) {
    row.verdict = Verdict::error;
  } else if (before || after) {
    row.verdict = before ? Verdict::missing : Verdict::added;
  } else {
    row.verdict = Verdict::skipped;
  }
  const bool blame_baseline = !failed(candidate) && (failed(baseline) || after || (!before && candidate == nullptr));
  const std::string_view other = failed(baseline) ? "both sides" : "the candidate";
  row.note = blame_baseline ? why_absent(baseline, "the baseline") : why_absent(candidate, other);
}

/// How many times as many chances to fail the candidate had.
double exposure(const CaseResult& baseline, const CaseResult& candidate) {
  const Samples* before = baseline.find(schema::trials);
  const Samples* after = candidate.find(schema::trials);
  const bool by_trials = before != nullptr && after != nullptr;
  return std::max(1.0, by_trials ? after->total() : static_cast<double>(candidate.rounds())) /
         std::max(1.0, by_trials ? before->total() : static_cast<double>(baseline.rounds()));
}

void judge_faults(Comparison& row, const CaseResult& baseline, const CaseResult& candidate, double threshold) {
  row.baseline_value = baseline.find(row.metric)->total();
  row.candidate_value = candidate.find(row.metric)->total();
  row.baseline_samples = baseline.rounds();
  row.candidate_samples = candidate.rounds();
  const double expected = std::max(*row.baseline_value, 0.0) * exposure(baseline, candidate);
  const double seen = std::max(*row.candidate_value, 0.0);
  const double ratio = std::exp(log_ratio(expected, seen, 0));
  row.ratio = ratio;
  if (expects_faults(baseline, row.metric) && expects_faults(candidate, row.metric)) {
    row.verdict = expected + seen > 0 ? Verdict::inconclusive : Verdict::same;
    row.note = expected + seen > 0 ? "the method is too weak on both sides, so its failures are expected" : "";
    return;
  }
  row.guard = Guard::guarded;
  // Races come in bursts, so only a gross change in their rate is one.
  const auto dwarfs = [](double more, double fewer) { return more >= schema::convincing_count * (fewer + 1); };
  if (expected == 0 ? seen > 0 : dwarfs(seen, expected)) {
    row.verdict = Verdict::worse;
  } else if (seen == 0 && holds(schema::inconclusive, candidate)) {
    row.note = "there were too few trials for seeing no failure to mean much";
  } else if (expected + seen == 0) {
    row.verdict = Verdict::same;
  } else if (dwarfs(expected, seen)) {
    row.verdict = Verdict::better;
  } else {
    row.in_doubt = ratio > 1 + threshold;
  }
}

/// A time misleads if only one side met a condition that changes the work.
void note_caveats(Comparison& row, const CaseResult& baseline, const CaseResult& candidate) {
  for (const schema::Condition* condition : {&schema::prebacked, &schema::huge_pages, &schema::oversubscribed}) {
    const auto before = test(*condition, baseline);
    const auto after = test(*condition, candidate);
    if (before && after && before != after) {
      row.add_note(fmt::format("only the {} {}", *after ? "candidate" : "baseline", condition->phrase));
    }
  }
}

/// Where either way may be the bad one, a metric that the user asked for must not change unseen.
void heed_direction(Comparison& row, const schema::Counter& meaning, const MetricChoice& metrics) {
  if (verdict_on_move(true, meaning) != Verdict::worse && verdict_on_move(false, meaning) != Verdict::worse &&
      !metrics.was_named(row.metric)) {
    row.guard = Guard::needless;
    row.in_doubt = false;
  }
  if (row.verdict == Verdict::changed && metrics.lacks_direction(row.metric, row.origin)) {
    row.in_doubt = metrics.was_named(row.metric);
    row.add_note(fmt::format("to say which way is better, give --metric {0}:lower or --metric {0}:higher", row.metric));
  }
}

}  // namespace

Comparison judge_row(Comparison row, const CaseResult* baseline, const CaseResult* candidate, const Criteria& criteria,
                     const Method& method) {
  if (baseline != nullptr || candidate != nullptr) {
    row.origin = (candidate ? candidate : baseline)->origin;
  }
  row.baseline_value = value_of(baseline, row.metric);
  row.candidate_value = value_of(candidate, row.metric);
  const schema::Counter meaning = criteria.metrics.meaning(row.metric, row.origin);
  if (baseline == nullptr || candidate == nullptr || !row.baseline_value || !row.candidate_value) {
    explain_absence(row, baseline, candidate);
  } else if (meaning.role == schema::Role::fault) {
    judge_faults(row, *baseline, *candidate, criteria.threshold);
  } else {
    method(row, meaning);
    heed_direction(row, meaning, criteria.metrics);
    if (meaning.is_time()) {
      note_caveats(row, *baseline, *candidate);
    }
  }
  return row;
}

void withhold(Comparison& row, std::string_view cause) {
  row.in_doubt = row.in_doubt || row.verdict == Verdict::worse;
  row.verdict = Verdict::inconclusive;
  row.add_note(cause);
}

void note_disturbance(Comparison& row, bool in_baseline, bool in_candidate) {
  if (in_baseline || in_candidate) {
    const std::string_view side = in_baseline ? "the baseline" : "the candidate";
    withhold(row, fmt::format("{} {}", in_baseline && in_candidate ? "each side" : side, schema::disturbed.phrase));
    row.guard = in_baseline ? Guard::too_noisy : row.guard;
  }
}

}  // namespace vmcost::tool
