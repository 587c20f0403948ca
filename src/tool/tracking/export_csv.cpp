#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "schema/case_name.hpp"
#include "text/terminal_text.hpp"
#include "tool/tracking/export.hpp"

namespace vmcost::tool {
namespace {

using Cells = std::vector<std::string>;

constexpr std::array<std::string_view, 4> leading_columns{"label", "date", "name", "question"};
constexpr std::array<std::string_view, 6> trailing_columns{"metric", "unit", "value", "low", "high", "rounds"};

/// A spreadsheet runs a cell that begins like a formula, quoted or not. A leading apostrophe makes it text.
bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  const bool is_negative_number =
      text.starts_with('-') && text.find_first_not_of("0123456789.", 1) == std::string::npos;
  return first != std::string::npos && std::string_view("=+-@").find(text[first]) != std::string::npos &&
         !is_negative_number;
}

std::string text_cell(std::string_view raw) {
  std::string text = (looks_like_formula(raw) ? "'" : "") + harmless(raw);
  // Where the comma is the decimal mark, spreadsheets split at semicolons.
  if (text.find_first_of("\",;") == std::string::npos) {
    return text;
  }
  std::string quoted = "\"";
  for (const char c : text) {
    quoted.append(c == '"' ? 2 : 1, c);
  }
  return quoted + '"';
}

std::string line_of(const Cells& cells) { return fmt::format("{}\n", fmt::join(cells, ",")); }

Cells axes_of(std::span<const Record> records) {
  Cells axes;
  for (const Record& record : records) {
    for (const schema::AxisValue& given : schema::parse_case_name(record.entry->name).all_axes()) {
      if (std::ranges::find(axes, given.axis) == axes.end()) {
        axes.push_back(given.axis);
      }
    }
  }
  return axes;
}

std::string heading_line(const Cells& axes) {
  Cells cells(leading_columns.begin(), leading_columns.end());
  for (const std::string& axis : axes) {
    const bool taken = std::ranges::count(leading_columns, axis) + std::ranges::count(trailing_columns, axis) > 0;
    // No axis has a colon in its name, so this heading is free.
    cells.push_back(text_cell(taken ? "axis:" + axis : axis));
  }
  cells.insert(cells.end(), trailing_columns.begin(), trailing_columns.end());
  return line_of(cells);
}

std::string record_line(const Record& record, const Cells& axes) {
  const schema::CaseName name = schema::parse_case_name(record.entry->name);
  Cells cells{text_cell(record.run->label()), text_cell(record.run->context.find("date").value_or("")),
              text_cell(record.entry->name), text_cell(name.question)};
  for (const std::string& axis : axes) {
    cells.push_back(text_cell(name.find(axis).value_or("")));
  }
  const auto& [value, interval] = record.estimate;
  cells.insert(cells.end(),
               {text_cell(record.metric), std::string(unit_name(record.meaning.unit)), fmt::to_string(value),
                interval ? fmt::to_string(interval->low) : "", interval ? fmt::to_string(interval->high) : "",
                record.rounds > 0 ? fmt::to_string(record.rounds) : ""});
  return line_of(cells);
}

}  // namespace

std::string to_csv(std::span<const Record> records) {
  const Cells axes = axes_of(records);
  std::string text = heading_line(axes);
  for (const Record& record : records) {
    text += record_line(record, axes);
  }
  return text;
}

}  // namespace vmcost::tool
