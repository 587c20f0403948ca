// What a row's verdict takes beside statistics, whether its rounds were paired or stored.
#pragma once

#include <functional>

#include "tool/comparison/comparison.hpp"
#include "tool/comparison/criteria.hpp"
#include "tool/results/run.hpp"

namespace vmcost::tool {

/// Gives a row its figures, its verdict, its guard and its doubt, from a metric that both sides measured.
using Method = std::function<void(Comparison& row, const schema::Counter& meaning)>;

/// Completes `row`, which names the case, the metric and the sides. A side that lacks the case is null. An absence or a
/// failure is its own verdict, and so is a broken guarantee, of which one is proof. All else goes to `method`.
Comparison judge_row(Comparison row, const CaseResult* baseline, const CaseResult* candidate, const Criteria& criteria,
                     const Method& method);

/// Takes a verdict of a change away, and says why. What was `worse` is then in doubt.
void withhold(Comparison& row, std::string_view cause);

/// For a row that had to be judged on disturbed rounds. Other work only makes a time longer, so a disturbed candidate
/// that passes has passed, but a disturbed baseline guards nothing.
void note_disturbance(Comparison& row, bool in_baseline, bool in_candidate);

}  // namespace vmcost::tool
