#include "os/words.hpp"

#include <algorithm>
#include <charconv>

namespace vmcost::detail {
namespace {

std::string shift_letters(std::string_view text, char from, char to) {
  std::string shifted(text);
  for (char& c : shifted) {
    c = c >= from && c < from + 26 ? static_cast<char>(c - from + to) : c;
  }
  return shifted;
}

}  // namespace

std::vector<std::string_view> fields(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t begin = text.find_first_not_of(separators); begin != std::string_view::npos;) {
    const std::size_t end = std::min(text.find_first_of(separators, begin), text.size());
    pieces.push_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(separators, end);
  }
  return pieces;
}

std::optional<std::uint64_t> to_number(std::string_view text, int base) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<std::string_view> keyed_text(std::string_view text, std::string_view key) {
  for (const std::string_view line : fields(text, "\n")) {
    const std::size_t value = line.find_first_not_of(": \t", key.size());
    if (line.starts_with(key) && value != key.size() && value != std::string_view::npos) {
      return line.substr(value);
    }
  }
  return std::nullopt;
}

std::optional<std::uint64_t> keyed_number(std::string_view text, std::string_view key) {
  const auto words = fields(keyed_text(text, key).value_or(""));
  const auto value = words.empty() ? std::nullopt : to_number(words.front());
  return value && words.back() == "kB" ? *value * 1024 : value;
}

std::string lower_case(std::string_view text) { return shift_letters(text, 'A', 'a'); }

std::string upper_case(std::string_view text) { return shift_letters(text, 'a', 'A'); }

}  // namespace vmcost::detail
