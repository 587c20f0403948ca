#include "harness/program/terminal_table.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "schema/conditions.hpp"
#include "schema/counters.hpp"
#include "text/writers.hpp"

namespace vmcost::bench {
namespace {

/// A long question is printed in pieces, so that the reader need not wait for its end.
constexpr std::size_t most_rows = 16;

/// The figures carry their units, so a title can do without.
std::string_view title_of(std::string_view counter) {
  const bool has_unit = counter.ends_with("_ns") || counter.ends_with("_bytes") || counter.ends_with("_ratio");
  return counter == schema::real_time ? "time" : counter.substr(0, has_unit ? counter.rfind('_') : counter.size());
}

}  // namespace

TerminalTable::TerminalTable(const Selection& selection, std::size_t width) : width_(width) {
  for (const Selection::Entry& entry : selection.cases) {
    cases_[entry.chosen.full_name()] = &entry.chosen;
  }
}

std::string TerminalTable::add(const Row& row) {
  const Case* chosen = cases_.find(row.name)->second;
  const bool continues = waiting_.empty() || waiting_.back().chosen == chosen ||
                         (&waiting_.back().chosen->question() == &chosen->question() && waiting_.size() < most_rows);
  std::string finished = continues ? "" : take_table();
  waiting_.push_back(
      {chosen, row.figures, row.is_relative, row.statistic.empty() ? marks_of(row) : std::string(row.statistic)});
  return finished;
}

std::string TerminalTable::footnotes() {
  const std::string last = waiting_.empty() ? "" : take_table();
  Document notes;
  std::ranges::transform(footnotes_, std::back_inserter(notes), [](const std::string& note) { return Note{note}; });
  return last + (notes.empty() ? "" : "\n") + to_terminal(notes, width_);
}

std::string TerminalTable::take_table() {
  const std::vector<Entry> entries = std::exchange(waiting_, {});
  const Question& question = entries.front().chosen->question();
  Table table{.rows = std::vector<std::vector<std::string>>(entries.size()), .indent = 2};
  const auto add_column = [&](const Column& column, const auto& cell_of) {
    table.columns.push_back(column);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      table.rows[i].push_back(cell_of(entries[i]));
    }
  };

  std::string fixed;
  for (const Axis& axis : question.axes) {
    const auto value_in = [&](const Entry& entry) { return entry.chosen->text(axis.name); };
    const std::string first = value_in(entries.front());
    if (std::ranges::count(entries, first, value_in) < std::ssize(entries)) {
      add_column({axis.name}, value_in);
    } else if (first != schema::default_of(question.name, axis.name)) {
      fixed += fmt::format("{}:{} ", axis.name, first);
    }
  }

  std::vector<std::string> present;
  for (const Entry& entry : entries) {
    std::ranges::copy(std::views::keys(entry.figures), std::back_inserter(present));
  }
  std::vector<std::string> counters = schema::key_counters(present);
  // `conclusive` has its mark, which leaves its column to the number that a count of faults is out of.
  std::ranges::replace(counters, std::string_view("conclusive"), schema::trials);
  counters.emplace(counters.begin(), schema::real_time);
  for (const std::string& counter : counters) {
    add_column({std::string(title_of(counter)), Align::right}, [&](const Entry& entry) {
      const auto found = entry.figures.find(counter);
      const schema::Unit unit = entry.is_relative ? schema::Unit::ratio : schema::meaning_of(counter).unit;
      return found == entry.figures.end() ? "-" : schema::readable(unit, found->second);
    });
  }
  if (!std::ranges::all_of(entries, &std::string::empty, &Entry::note)) {
    add_column({}, [](const Entry& entry) { return entry.note; });
  }
  return '\n' + to_terminal({Heading{question.name + ": " + question.summary}, Heading{fixed}, table}, width_);
}

std::string TerminalTable::marks_of(const Row& row) {
  const auto figure = [&](std::string_view counter) {
    const auto found = row.figures.find(counter);
    return found == row.figures.end() ? std::nullopt : std::optional(found->second);
  };
  std::string marks;
  for (const schema::Condition* condition : schema::conditions) {
    if (!condition->mark.empty() && condition->holds(figure).value_or(false)) {
      marks += condition->mark;
      footnotes_.insert(fmt::format("{} {}", condition->mark, condition->explanation));
    }
  }
  return marks;
}

std::optional<std::size_t> terminal_width() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) {
    return std::nullopt;
  }
  // A serial line or a container's terminal may not know its size.
  return size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace vmcost::bench
