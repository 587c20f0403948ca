#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "harness/program/selection.hpp"

namespace vmcost::bench {

/// Rows for a person to read, a table for each question: the axes that vary, the time and the key counters.
class TerminalTable {
 public:
  using Figures = std::map<std::string, double, std::less<>>;

  struct Row {
    std::string_view name;
    /// The counters, and `real_time` in nanoseconds.
    Figures figures;
    /// Such as `median`, for a row that sums up repetitions.
    std::string_view statistic;
    /// Whether every figure is a share of its mean, as in the statistic `cv`.
    bool is_relative = false;
  };

  TerminalTable(const Selection& selection, std::size_t width);

  /// The table of the rows before this one, if this one begins another. Else nothing.
  std::string add(const Row& row);
  /// The last table, and what the marks beside the rows mean.
  std::string footnotes();

 private:
  struct Entry {
    const Case* chosen = nullptr;
    Figures figures;
    bool is_relative = false;
    std::string note;
  };

  std::string take_table();
  std::string marks_of(const Row& row);

  std::size_t width_;
  std::map<std::string, const Case*, std::less<>> cases_;
  /// Of one question, and not yet printed.
  std::vector<Entry> waiting_;
  std::set<std::string> footnotes_;
};

/// The width of standard output, if that is a terminal.
std::optional<std::size_t> terminal_width();

}  // namespace vmcost::bench
