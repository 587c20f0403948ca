// A topic declares a finding: its rows, its baseline, its metrics, one sentence and its plots. The declarations are in
// topics/. A sentence states medians that were measured, so it is true whichever way they fall.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "text/document.hpp"
#include "tool/findings/rows.hpp"

namespace vmcost::tool {

/// A column of a finding's table, or a panel of a plot.
struct Measure {
  std::string_view title;
  std::string_view metric;
  /// In a plot, the metric that is the first part of this one. With it, the panel has stacked bars instead of dots.
  std::string_view first_part;
};

/// It draws every row of the topic's question, and opens on the finding's. Each axis that it does not spread out gets a
/// menu.
struct Plot {
  /// `bands` has a band for each combination of `axes`. `curves` runs along the first axis, which is a number, and is
  /// left out unless that was swept. `timeline` draws the bystander's traces. `steps` runs along the metrics whose
  /// names have a number in place of the `#` in its panel's.
  std::string_view kind = "bands";
  std::string_view id;
  std::string_view title;
  std::string_view caption;
  std::vector<std::string_view> axes;
  /// Settings that narrow the rows.
  std::string_view only;
  /// In curves and timelines, the setting that is always drawn. A menu offers the others to draw beside it.
  std::string_view baseline;
  /// Empty for the measures of the topic.
  std::vector<Measure> panels;
};

/// A row of the finding's table.
struct Variant {
  /// How its axes differ from the baseline's, as `strategy:pool threads:1`.
  std::string_view changes;
  /// What follows its figure in the sentence, as "with a pool".
  std::string_view words;
  /// Offered if this row is the first that clearly halves the baseline's figure. It must state the price, for which
  /// `{METRIC}` is this row's figure and `{baseline METRIC}` the baseline's. `{preload}` is the SPEC with which the
  /// preloaded release does what this row did.
  std::vector<Snippet> advice;
};

/// What a row must have achieved before its figure counts in its favour.
struct Proviso {
  std::string_view metric;
  double least = 0;
  /// What the table says of a row that falls short.
  std::string_view complaint;
};

/// The trials that show a variant to be safe.
struct Race {
  std::string_view question;
  /// The axis of the variants.
  std::string_view axis;
  std::string_view faults;
  /// What a sentence puts before the names of variants.
  std::string_view kind;
};

struct Topic {
  std::string_view name;
  /// Whether the short summary of a run has its sentence.
  bool is_headline = false;
  std::string_view question;
  /// The settings of the baseline. Of the cases that have them, the finding takes the one with the most rows in its
  /// table, then the most threads, then the largest size, and then the first allocator unless another is far costlier.
  std::string_view baseline;
  /// The baseline comes first, and has no changes. Without any, the rows are the baseline's case under each allocator.
  std::vector<Variant> variants;
  /// The first is what the sentence and the advice rest on, and less of it is better.
  std::vector<Measure> measures;
  /// `{figures}` is the baseline's and one other row's. `{allocator}` and any `{AXIS}` are the baseline's too, as are
  /// `{thread count}`, such as "2 threads", and `{amount}`, such as "8 MiB on each of 2 threads".
  std::string_view sentence;
  Proviso proviso;
  /// With a race, only a variant that passed it is advised. A topic that has no measures is about the race itself: its
  /// table counts the faults, `{figures}` names who made them, and each variant is a value of the race's axis.
  Race race;
  std::vector<Plot> plots;
};

/// From one machine's rows. It has no sentence if the baseline was not measured or cannot be trusted, and no figures if
/// its question was not.
Finding finding_of(const Topic& topic, const Rows& rows);

}  // namespace vmcost::tool
