#include "text/table.hpp"

#include <algorithm>
#include <numeric>

namespace vmcost::inline text {
namespace {

using Cells = std::vector<std::string>;
using Widths = std::vector<std::size_t>;

constexpr std::size_t gap = 2;
constexpr std::size_t narrowest_readable = 16;

/// How much of a table may be wrapped. Each step allows what those before it do.
enum class Wrapping { nothing, headings, text, anything };

std::size_t width_of(const Widths& widths, ColumnSpan span) {
  const auto begin = widths.begin() + static_cast<std::ptrdiff_t>(span.first);
  return std::accumulate(begin, begin + static_cast<std::ptrdiff_t>(span.count), gap * (span.count - 1));
}

std::size_t total_width(const Table& table, const Widths& widths) {
  return table.indent + (widths.empty() ? 0 : width_of(widths, {0, widths.size()}));
}

std::size_t least_width(const std::string& cell, bool may_wrap) {
  const std::string shown = harmless(cell);
  return may_wrap ? widest_word(shown) : display_width(shown);
}

Widths least_widths(const Table& table, Wrapping wrapping) {
  Widths widths(table.columns.size(), wrapping == Wrapping::anything ? 2 : 0);
  if (wrapping == Wrapping::anything) {
    return widths;
  }
  for (std::size_t i = 0; i < widths.size(); ++i) {
    const Column& column = table.columns[i];
    const bool is_wrapped = wrapping == Wrapping::text && column.align == Align::left && !column.keep_whole;
    widths[i] = least_width(column.heading, wrapping != Wrapping::nothing);
    for (const Cells& row : table.rows) {
      if (i < row.size()) {
        const std::size_t readable = std::min(least_width(row[i], false), narrowest_readable);
        widths[i] = std::max({widths[i], readable, least_width(row[i], is_wrapped)});
      }
    }
  }
  for (const ColumnSpan span : spans_of(table)) {
    const std::size_t needed = least_width(table.columns[span.first].group, wrapping != Wrapping::nothing);
    widths[span.first] += needed - std::min(needed, width_of(widths, span));
  }
  return widths;
}

/// Narrows the widest column that can give way, one step at a time.
Widths fitted_widths(const Table& table, std::size_t limit) {
  Widths widths = least_widths(table, Wrapping::nothing);
  for (const Wrapping wrapping : {Wrapping::headings, Wrapping::text, Wrapping::anything}) {
    const Widths floors = total_width(table, widths) > limit ? least_widths(table, wrapping) : widths;
    while (total_width(table, widths) > limit) {
      std::size_t* widest = nullptr;
      for (std::size_t i = 0; i < widths.size(); ++i) {
        if (widths[i] > floors[i] && (widest == nullptr || widths[i] > *widest)) {
          widest = &widths[i];
        }
      }
      if (widest == nullptr) {
        break;
      }
      --*widest;
    }
  }
  return widths;
}

std::string row_lines(const Cells& row, const std::vector<Column>& columns, const Widths& widths, std::size_t indent) {
  std::vector<Cells> cells;
  std::size_t height = 1;
  for (std::size_t i = 0; i < widths.size(); ++i) {
    cells.push_back(wrap(i < row.size() ? harmless(row[i]) : "", widths[i]));
    height = std::max(height, cells.back().size());
  }
  std::string lines;
  for (std::size_t level = 0; level < height; ++level) {
    std::string line(indent, ' ');
    for (std::size_t i = 0; i < widths.size(); ++i) {
      const std::string piece = level < cells[i].size() ? cells[i][level] : "";
      const std::string padding(widths[i] - std::min(widths[i], display_width(piece)), ' ');
      line += columns[i].align == Align::right ? padding + piece : piece + padding;
      line.append(gap, ' ');
    }
    lines += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return lines;
}

/// The groups, each over a rule as wide as its columns, and then the columns' own headings.
std::string heading_lines(const Table& table, const Widths& widths) {
  Cells groups;
  Cells rules;
  Widths group_widths;
  for (const ColumnSpan span : spans_of(table)) {
    group_widths.push_back(width_of(widths, span));
    groups.push_back(table.columns[span.first].group);
    rules.emplace_back(groups.back().empty() ? 0 : group_widths.back(), '-');
  }
  Cells headings(widths.size());
  std::ranges::transform(table.columns, headings.begin(), &Column::heading);
  const std::vector<Column> plain(groups.size());
  std::string lines;
  if (!std::ranges::all_of(groups, &std::string::empty)) {
    lines = row_lines(groups, plain, group_widths, table.indent) + row_lines(rules, plain, group_widths, table.indent);
  }
  return std::ranges::all_of(headings, &std::string::empty)
             ? lines
             : lines + row_lines(headings, table.columns, widths, table.indent);
}

/// The first `keys` columns, and those of `span`.
Table part_of(Table table, std::size_t keys, ColumnSpan span) {
  const auto cut = [&](auto& cells) {
    cells.resize(span.first + span.count);
    cells.erase(cells.begin() + static_cast<std::ptrdiff_t>(keys),
                cells.begin() + static_cast<std::ptrdiff_t>(span.first));
  };
  cut(table.columns);
  std::ranges::for_each(table.rows, cut);
  return table;
}

std::vector<Table> parts_of(const Table& table, std::size_t limit) {
  const auto is_key = [](const Column& column) { return column.align == Align::left && column.group.empty(); };
  const auto keys = static_cast<std::size_t>(std::ranges::find_if_not(table.columns, is_key) - table.columns.begin());
  const Widths widths = least_widths(table, Wrapping::text);
  const std::size_t margin = table.indent + (keys == 0 ? 0 : width_of(widths, {0, keys}) + gap);
  std::vector<Table> parts;
  ColumnSpan taken{keys, 0};
  for (const ColumnSpan span : spans_of(table)) {
    if (span.first < keys) {
      continue;
    }
    if (taken.count > 0 && margin + width_of(widths, {taken.first, taken.count + span.count}) > limit) {
      parts.push_back(part_of(table, keys, std::exchange(taken, {span.first, 0})));
    }
    taken.count += span.count;
  }
  parts.push_back(part_of(table, keys, taken));
  return parts;
}

}  // namespace

std::vector<ColumnSpan> spans_of(const Table& table) {
  std::vector<ColumnSpan> spans;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (i > 0 && !table.columns[i].group.empty() && table.columns[i].group == table.columns[i - 1].group) {
      ++spans.back().count;
    } else {
      spans.push_back({i});
    }
  }
  return spans;
}

std::size_t natural_width(const Table& table) { return total_width(table, least_widths(table, Wrapping::headings)); }

std::string terminal_table(const Table& table, std::size_t width) {
  std::string lines;
  for (const Table& part : parts_of(table, width)) {
    const Widths widths = fitted_widths(part, width);
    lines += (lines.empty() ? "" : "\n") + heading_lines(part, widths);
    for (std::size_t i = 0; i < part.rows.size(); ++i) {
      if (const auto caption = part.captions.find(i); caption != part.captions.end()) {
        lines += row_lines({caption->second}, {Column()}, {width}, 0);
      }
      lines += row_lines(part.rows[i], part.columns, widths, part.indent);
    }
  }
  return lines;
}

}  // namespace vmcost::inline text
