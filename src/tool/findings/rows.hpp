// The cases of several runs, as findings and the page pick from them.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "schema/case_name.hpp"
#include "tool/results/run.hpp"

namespace vmcost::tool {

struct NamedRun {
  std::string name;
  const Run* run = nullptr;
  /// Allocators are compared only within a machine.
  std::string machine;
};

/// One case of one run.
struct Row {
  const NamedRun* source = nullptr;
  const CaseResult* entry = nullptr;
  schema::CaseName name;
  /// Its place among all rows, by which a plot names it.
  std::size_t index = 0;
  /// It was measured once for several runs, and stands under the first of them.
  bool is_shared = false;

  /// Empty if the case has no such axis.
  std::string axis(std::string_view axis_name) const { return name.find(axis_name).value_or(""); }
  bool has(std::string_view metric) const { return entry->find(metric) != nullptr; }
  /// NaN, for which no comparison holds, if it was not measured.
  double value(std::string_view metric) const;
  /// The value with its unit, "11.2 ms", or else "-".
  std::string text(std::string_view metric) const;
  /// Its interval: "10.9 to 12.0 ms". Empty if there is none worth showing. The metric must have been measured.
  std::string range(std::string_view metric) const;
};

using Rows = std::vector<Row>;

/// Every case that has a figure, even if one of its rounds failed.
Rows all_rows(std::span<const NamedRun> runs);

/// Without those that a later run under the same label measured again.
Rows latest_rows(Rows rows);

/// What an axis's value, such as `64MiB` or `10ms`, comes to. Absent for a word.
std::optional<double> magnitude(const std::string& value);

/// Values of axes, by axis.
using Settings = std::map<std::string, std::string, std::less<>>;

Settings settings_of(const schema::CaseName& name);

/// From text such as `strategy:direct threads:1`.
Settings parse_settings(std::string_view text);

/// Whether no axis of the name contradicts the settings.
bool agrees(const schema::CaseName& name, const Settings& settings);

/// Replaces each `{name}` with that value, and a size is spaced as in prose. What is put in is not searched again.
std::string fill_slots(std::string_view text, const Settings& values);

}  // namespace vmcost::tool
