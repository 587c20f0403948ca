// Picks the rows that a finding rests on.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tool/findings/finding.hpp"
#include "tool/results/case_name.hpp"

namespace vmcost::tool {

/// One measured case of one run.
struct Row {
  const NamedRun* source = nullptr;
  const Case* entry = nullptr;
  CaseName name;

  /// Empty if the case has no such axis.
  std::string axis(std::string_view axis_name) const { return name.find(axis_name).value_or(""); }
  /// The value of a size or count axis, or 0.
  double amount(std::string_view axis_name) const;
  bool has(std::string_view metric) const { return entry->find(metric) != nullptr; }
  /// The median, or NaN, for which no comparison holds, if it was not measured.
  double value(std::string_view metric) const;
  /// The median and its interval: "11.2 ms (10.9 to 12.0 ms)". The metric must have been measured.
  std::string figure(std::string_view metric) const;
  /// Without a second round its noise is unknown, and it can be compared with nothing.
  bool is_repeated() const { return entry->rounds() > 1; }
  /// Threads outnumbered CPUs in some round, so that its times include waiting for one.
  bool oversubscribed() const;
};

using Rows = std::vector<Row>;

/// Without skipped and failed cases, or those that a later run under the same label measured again. A case that
/// saw a fault before it failed stays: the fault was real.
Rows measured_rows(std::span<const NamedRun> runs);

/// The rows of a question that have these axis values and these metrics.
Rows select(const Rows& rows, std::string_view question, std::initializer_list<AxisValue> axes = {},
            std::initializer_list<std::string_view> metrics = {});

/// As select, for rows whose times can be trusted: they have `real_time`, and are not oversubscribed.
Rows select_timed(const Rows& rows, std::string_view question, std::initializer_list<AxisValue> axes = {},
                  std::initializer_list<std::string_view> metrics = {});

/// The rows of the same run and question as `row` that differ from it in no axis but the `free` ones; itself too.
Rows siblings(const Rows& rows, const Row& row, std::initializer_list<std::string_view> free);

/// The first row with that axis value, or null.
const Row* find_row(const Rows& rows, std::string_view axis, std::string_view value);

/// The first of the rows that rank highest, or null if there are none. Ranks are compared element by element.
const Row* best_row(const Rows& rows, const std::function<std::vector<double>(const Row&)>& rank);

/// An element of a rank.
inline double preferring(bool preferred) { return preferred ? 1 : 0; }

void cite(Finding& finding, const Rows& rows);

}  // namespace vmcost::tool
