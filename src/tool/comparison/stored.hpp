// Compares runs that were not paired: by the medians of their rounds, and by how far unchanged runs have strayed.
#pragma once

#include <span>

#include "tool/comparison/comparison.hpp"
#include "tool/comparison/criteria.hpp"
#include "tool/comparison/matching.hpp"
#include "tool/results/estimate.hpp"

namespace vmcost::tool {

/// With this many earlier runs, the spread between them shows the drift.
inline constexpr std::size_t enough_runs = 5;

/// The defaults for results that were not paired. A few rounds can show only large differences.
inline constexpr double stored_threshold = 0.10;
inline constexpr double stored_confidence = 0.95;

/// The median of a run's rounds, and their range if they are three or more.
Estimate stored_estimate(const Samples& rounds);

/// The method, for one metric: gives `row` its figures, verdict, guard and doubt. Each element is one run, and neither
/// side may be empty.
void judge_stored(Comparison& row, std::span<const Estimate> earlier, std::span<const Estimate> candidate,
                  const schema::Counter& meaning, const Criteria& criteria);

/// Two results of one run. They took turns, so no drift lies between them.
Comparison compare_rounds(const CaseResult& baseline, const CaseResult& candidate, std::string_view metric);

/// A row for each case that the filter accepts and each of its chosen metrics. Throws InputError if there is no such
/// case, or no case has a metric that was asked for.
ComparisonSet compare_matches(std::span<const Match> matches, const Criteria& criteria);

/// Matches the runs first, and throws InputError if that cannot be done.
ComparisonSet compare_stored(const StoredRuns& baseline, const StoredRuns& candidate, const Criteria& criteria);

}  // namespace vmcost::tool
