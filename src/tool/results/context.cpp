#include "tool/results/context.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

namespace vmcost::tool {
namespace {

using namespace std::chrono;

constexpr std::array<std::string_view, 4> ever_changing{"date", "load_avg", "executable", "mhz_per_cpu"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Takes exactly `width` digits from the front, and then one of `separators` if it follows.
std::optional<int> take_field(std::string_view& text, std::size_t width, std::string_view separators) {
  int value = 0;
  if (text.size() < width || !std::ranges::all_of(text.substr(0, width), is_digit)) {
    return std::nullopt;
  }
  const std::string_view digits = text.substr(0, width);
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  text.remove_prefix(width);
  if (!text.empty() && separators.find(text.front()) != std::string_view::npos) {
    text.remove_prefix(1);
  }
  return value;
}

microseconds take_fraction(std::string_view& text) {
  microseconds fraction{0};
  for (microseconds digit = 100ms; !text.empty() && is_digit(text.front()); digit /= 10) {
    fraction += digit * (text.front() - '0');
    text.remove_prefix(1);
  }
  return fraction;
}

std::optional<minutes> zone_offset(std::string_view text) {
  if (text.starts_with(' ')) {
    text.remove_prefix(1);
  }
  if (text.empty() || text == "Z" || text == "UTC") {
    return 0min;
  }
  const char sign = text.front();
  text.remove_prefix(1);
  const auto hour = take_field(text, 2, ":");
  if (!hour || (sign != '+' && sign != '-')) {
    return std::nullopt;
  }
  const minutes offset = hours(*hour) + minutes(take_field(text, 2, "").value_or(0));
  return sign == '-' ? -offset : offset;
}

}  // namespace

std::optional<std::string> Context::find(std::string_view key) const {
  const auto found = values.find(key);
  return found == values.end() ? std::nullopt : std::optional(found->second.text);
}

std::optional<sys_time<microseconds>> Context::time() const {
  const std::string recorded = find("date").value_or("");
  std::string_view text = recorded;
  const auto y = take_field(text, 4, "-/");
  const auto m = take_field(text, 2, "-/");
  const auto d = take_field(text, 2, "T -");
  if (!y || !m || !d) {
    return std::nullopt;
  }
  const year_month_day date{year(*y), month(static_cast<unsigned>(*m)), day(static_cast<unsigned>(*d))};
  microseconds of_day = hours(take_field(text, 2, ":").value_or(0));
  of_day += minutes(take_field(text, 2, ":").value_or(0));
  of_day += seconds(take_field(text, 2, ".").value_or(0));
  of_day += take_fraction(text);
  const auto offset = zone_offset(text);
  if (!date.ok() || !offset) {
    return std::nullopt;
  }
  return sys_days(date) + of_day - *offset;
}

std::vector<ContextChange> context_changes(const Context& before, const Context& after) {
  std::set<std::string> keys;
  for (const Context* context : {&before, &after}) {
    for (const auto& [key, value] : context->values) {
      keys.insert(key);
    }
  }
  std::vector<ContextChange> changes;
  for (const std::string& key : keys) {
    if (before.find(key) != after.find(key) && std::ranges::find(ever_changing, key) == ever_changing.end()) {
      changes.push_back({key, before.find(key), after.find(key)});
    }
  }
  return changes;
}

}  // namespace vmcost::tool
