// The one model of a table, and its layout on a terminal. Cells are plain text, and may be anybody's.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "text/terminal_text.hpp"

namespace vmcost::inline text {

enum class Align { left, right };

struct Column {
  std::string heading;
  /// Figures go to the right, and are not wrapped.
  Align align = Align::left;
  /// A heading above this column and its neighbours of the same group.
  std::string group;
  /// Spares a left-aligned column from being wrapped.
  bool keep_whole = false;
};

struct Table {
  /// If no column has a heading, there is no heading line.
  std::vector<Column> columns;
  /// A short row is filled with empty cells. A row with no cells is a blank line on a terminal.
  std::vector<std::vector<std::string>> rows;
  std::size_t indent = 0;
  /// Text across the whole table, before the row with that index. It is not indented.
  std::map<std::size_t, std::string> captions;
  /// The row and column of each cell that a page sets in bold. A terminal does not, so the text must tell as much.
  std::set<std::pair<std::size_t, std::size_t>> stressed;
};

/// Neighbouring columns of one group, or a column that has none.
struct ColumnSpan {
  std::size_t first = 0;
  std::size_t count = 1;
};

std::vector<ColumnSpan> spans_of(const Table& table);

/// The least width at which no cell is wrapped, though headings may be.
std::size_t natural_width(const Table& table);

/// Lines of at most `width` columns, each ended with a newline. To fit, headings are wrapped, and then text. Columns
/// that still find no room follow in a further table, which repeats the leading left-aligned ones.
std::string terminal_table(const Table& table, std::size_t width = page_width);

}  // namespace vmcost::inline text
