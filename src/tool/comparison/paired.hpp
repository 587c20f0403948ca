// Compares two sides that were measured in turn, round by round.
#pragma once

#include "tool/comparison/comparison.hpp"
#include "tool/comparison/criteria.hpp"
#include "tool/results/run.hpp"

namespace vmcost::tool {

/// What more rounds would do for a row.
enum class Outlook {
  /// Hardly anything: even at the smaller risk, the whole interval lies on one side of the threshold. Stopping on less
  /// would inflate a small change, at a lucky moment, into one past the threshold.
  settled,
  open,
  /// It has too few sound pairs, is in doubt, or seems to have moved.
  urgent
};

struct PairedRow {
  Outlook outlook = Outlook::open;
  Comparison row;
};

/// Completes `row` as judge_row() does, by Wilcoxon's signed ranks on the logarithms of the rounds' ratios. Its
/// interval has the criteria's confidence. A verdict of a change must also hold at `risk`, its share among all such
/// verdicts.
PairedRow compare_paired(Comparison row, const CaseResult* baseline, const CaseResult* candidate,
                         const Criteria& criteria, double risk);

}  // namespace vmcost::tool
