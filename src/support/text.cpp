#include "support/text.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace vmcost::support {
namespace {

/// Edits that turn one word into the other, where swapping two neighbours counts as one.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> before(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (std::size_t i = 1; i <= a.size(); ++i) {
    before.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0U : 1U)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.emplace_back(text);
  return pieces;
}

std::string printable(std::string_view text) {
  const auto byte_at = [&](std::size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U; };
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (byte_at(i) < 0x20 || byte_at(i) == 0x7f) {
      shown += fmt::format("\\x{:02x}", byte_at(i));
    } else if (byte_at(i) == 0xc2 && byte_at(i + 1) >= 0x80 && byte_at(i + 1) < 0xa0) {
      shown += fmt::format("\\x{:02x}", byte_at(++i));
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string suggest(std::string_view word, const std::vector<std::string>& choices) {
  const auto distance = [&](const std::string& choice) { return edit_distance(word, choice); };
  const auto closest = std::ranges::min_element(choices, {}, distance);
  if (closest != choices.end() && distance(*closest) <= std::max<std::size_t>(1, closest->size() / 3)) {
    return fmt::format("did you mean '{}'?", *closest);
  }
  return fmt::format("choose from {}", fmt::join(choices, ", "));
}

}  // namespace vmcost::support
