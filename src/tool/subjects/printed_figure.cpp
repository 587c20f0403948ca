#include "tool/subjects/printed_figure.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "schema/command.hpp"
#include "support/exit_code.hpp"
#include "support/text.hpp"

namespace vmcost::tool {
namespace {

using schema::Unit;
using support::InputError;

constexpr std::size_t longest_match = std::size_t{64} << 10;

struct Suffix {
  const char* spellings;
  Unit unit;
  double scale;
};

// As everywhere in vmcost, and as wrk and Redis mean them, the units of size are binary.
constexpr auto suffixes = std::to_array<Suffix>({{"ns|nsecs?|nanoseconds?", Unit::nanoseconds, 1},
                                                 {"[uµμ]s|[uµμ]secs?|microseconds?", Unit::nanoseconds, 1e3},
                                                 {"ms|msecs?|milliseconds?", Unit::nanoseconds, 1e6},
                                                 {"s|secs?|seconds?", Unit::nanoseconds, 1e9},
                                                 {"m|mins?|minutes?", Unit::nanoseconds, 60e9},
                                                 {"h|hours?", Unit::nanoseconds, 3600e9},
                                                 {"B|bytes?", Unit::bytes, 1},
                                                 {"[kK]i?B", Unit::bytes, 0x1p10},
                                                 {"Mi?B", Unit::bytes, 0x1p20},
                                                 {"Gi?B", Unit::bytes, 0x1p30},
                                                 {"Ti?B", Unit::bytes, 0x1p40},
                                                 {"%?", Unit::count, 1},
                                                 {"[kK]", Unit::count, 1e3},
                                                 {"M", Unit::count, 1e6},
                                                 {"G", Unit::count, 1e9}});

const Suffix* find_suffix(const std::string& word) {
  const auto* found =
      std::ranges::find_if(suffixes, [&](const Suffix& known) { return RE2::FullMatch(word, known.spellings); });
  return found == suffixes.end() ? nullptr : found;
}

/// A comma is read only where it can mean just one thing.
std::optional<double> number_in(std::string digits) {
  if (RE2::FullMatch(digits, R"([1-9]\d{0,2},\d{3})")) {
    throw std::runtime_error("whose comma may mark thousands or decimals; make the program print it without one");
  }
  if (RE2::FullMatch(digits, R"([1-9]\d{0,2}(,\d{3})+(\.\d*)?)")) {
    std::erase(digits, ',');
  }
  std::ranges::replace(digits, ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return error == std::errc() && end == digits.data() + digits.size() ? std::optional(value) : std::nullopt;
}

/// Throws the rest of a sentence about `group`.
double value_of(const std::string& group, const std::string& after, PrintedFigure& figure) {
  std::string digits;
  std::string word;
  RE2::FullMatch(group, R"(\s*\+?([\d.,]+(?:[eE][-+]?\d+)?)\s*(\S*)\s*)", &digits, &word);
  // Redis writes sizes as 1.5M, and wrk writes counts so. Only the figure's name can tell which is meant.
  const bool is_short_size = figure.name.ends_with("_bytes") && RE2::FullMatch(word, "[kKMGT]");
  const Suffix* const suffix = find_suffix(is_short_size ? word + 'B' : word);
  const std::optional<double> number = number_in(digits);
  if (!number || suffix == nullptr || !std::isfinite(*number * suffix->scale)) {
    throw std::runtime_error("which is not a number from 0 up, with at most a unit of time or size");
  }
  // A unit that the group leaves out is not converted, and so must never change.
  std::string left_out;
  RE2::PartialMatch(word.empty() ? after : "", R"(^ *(\pL+))", &left_out);
  left_out = find_suffix(left_out) != nullptr ? left_out : "";
  if (figure.unit && (figure.unit != suffix->unit || figure.unit_after != left_out)) {
    throw std::runtime_error("in another unit than in an earlier run; put the unit inside the group");
  }
  figure.unit = suffix->unit;
  figure.unit_after = left_out;
  return *number * suffix->scale;
}

/// Whether the number goes on outside the match, as when `(\d+)` meets 0.95 or 1,234.
bool is_part_of_number(const std::string& before, const std::string& group, const std::string& after) {
  const bool is_whole = RE2::FullMatch(group, R"(\d+)");
  return (RE2::PartialMatch(group, R"(\d$)") && RE2::PartialMatch(after, R"(^(\d|[eE][-+]?\d))")) ||
         (is_whole && RE2::PartialMatch(after, R"(^[.,]\d)")) ||
         (RE2::PartialMatch(group, R"(^[\d.])") && RE2::PartialMatch(before, R"((\d[.,]?|\d[eE][-+]?)$)"));
}

}  // namespace

PrintedFigure::PrintedFigure(const std::string& text) {
  std::string direction;
  std::string expression;
  if (!RE2::FullMatch(text, R"((?s)([^:,=\s]+):(lower|higher)=(.+))", &name, &direction, &expression)) {
    throw InputError(fmt::format("'{}' is not NAME:lower=REGEX or NAME:higher=REGEX", text));
  }
  const schema::Counter* const known = schema::find_counter(name);
  if (name == "all" || std::ranges::count(schema::command::metrics, name) > 0 ||
      (known != nullptr && known->role != schema::Role::key && known->role != schema::Role::detail)) {
    throw InputError(fmt::format("vmcost has its own use for the name '{}'; choose another", name));
  }
  better = direction == "lower" ? schema::Direction::lower : schema::Direction::higher;
  pattern = std::make_shared<RE2>("(?m)" + expression, RE2::Quiet);
  if (!pattern->ok()) {
    throw InputError(fmt::format("'{}' is not a regular expression that RE2 takes: {}", expression, pattern->error()));
  }
  if (pattern->NumberOfCapturingGroups() == 0) {
    throw InputError(fmt::format("'{}' has no group; put parentheses around the number and its unit", expression));
  }
}

OutputReader::OutputReader(std::vector<PrintedFigure>* figures) {
  for (std::size_t i = 0; figures != nullptr && i < figures->size(); ++i) {
    searches_.push_back({.figure = &figures->at(i)});
  }
}

void OutputReader::read(std::string_view piece) {
  // A progress meter ends its lines with a carriage return alone.
  for (std::size_t length = 0; !piece.empty(); piece.remove_prefix(length)) {
    length = piece.front() == '\r' ? 1 : std::min(piece.find('\r'), piece.size());
    const bool ends_crlf = previous_ == '\r' && piece.front() == '\n';
    window_ += piece.front() == '\r' ? "\n" : piece.substr(0, length).substr(ends_crlf ? 1 : 0);
    previous_ = piece[length - 1];
  }
  if (window_.size() > 4 * longest_match) {
    search_before(window_.size() - longest_match);
    // What is kept before the unsearched part tells whether that begins a line.
    const std::size_t dropped = window_.size() - (2 * longest_match);
    window_.erase(0, dropped);
    for (Search& search : searches_) {
      search.next -= dropped;
    }
  }
}

void OutputReader::search_before(std::size_t end) {
  constexpr std::size_t near = 16;
  const auto start_of = [&](re2::StringPiece part) { return static_cast<std::size_t>(part.data() - window_.data()); };
  for (Search& search : searches_) {
    std::array<re2::StringPiece, 2> last;
    for (std::array<re2::StringPiece, 2> found;
         search.next < end &&
         search.figure->pattern->Match(window_, search.next, window_.size(), RE2::UNANCHORED, found.data(), 2) &&
         start_of(found[0]) < end;) {
      search.next = start_of(found[0]) + std::max<std::size_t>(found[0].size(), 1);
      last = found[1].empty() ? last : found;
    }
    search.next = std::max(search.next, end);
    if (const auto [whole, group] = last; !group.empty()) {
      const std::size_t start = start_of(group);
      // Within the match, a comma or a point is the user's own separator.
      const std::size_t lead = std::min(start, start == start_of(whole) ? near : 1);
      search.group = std::string(group);
      search.after = window_.substr(start + group.size(), near);
      search.is_fragment = is_part_of_number(window_.substr(start - lead, lead), std::string(group),
                                             group.end() == whole.end() ? search.after : "");
    }
  }
}

void OutputReader::add_figures(CaseResult& result) {
  search_before(window_.size());
  for (const Search& search : searches_) {
    const std::string& name = search.figure->name;
    if (!search.group) {
      throw std::runtime_error(fmt::format("gave no match for the figure '{}'", name));
    }
    try {
      if (search.is_fragment) {
        throw std::runtime_error("which is only a part of the number there; make the pattern take all of it");
      }
      result.metrics[name].add(0, value_of(*search.group, search.after, *search.figure));
    } catch (const std::runtime_error& fault) {
      throw std::runtime_error(
          fmt::format("printed '{:.40}' for the figure '{}', {}", *search.group, name, fault.what()));
    }
  }
}

std::string OutputReader::last_lines() const {
  constexpr std::size_t most_bytes = 600;
  constexpr std::ptrdiff_t most_lines = 5;
  auto lines = support::split(window_.substr(window_.size() - std::min(window_.size(), most_bytes)), '\n');
  std::erase_if(lines, [](const std::string& line) { return line.find_first_not_of(' ') == std::string::npos; });
  if (lines.empty()) {
    return " and printed nothing";
  }
  return fmt::format("; its last output was: {}",
                     fmt::join(lines.end() - std::min(std::ssize(lines), most_lines), lines.end(), " | "));
}

}  // namespace vmcost::tool
