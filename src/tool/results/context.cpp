#include "tool/results/context.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <ctime>
#include <set>

namespace vmcost::tool {
namespace {

using namespace std::chrono;

/// Google Benchmark has written the first, the second, the third, and on Windows the fourth, which is the C locale's.
constexpr std::array date_formats{"%Y-%m-%dT%T", "%Y-%m-%d %T", "%Y/%m/%d-%T", "%m/%d/%y %T", "%a %b %d %T %Y",
                                  "%Y/%m/%d %T", "%Y-%m-%dT%R", "%Y-%m-%d %R", "%Y-%m-%d",    "%Y/%m/%d"};

std::optional<Date> parse_date(const std::string& text, const char* format) {
  std::tm parts{};
  const char* rest = strptime(text.c_str(), format, &parts);
  if (rest == nullptr) {
    return std::nullopt;
  }
  double fraction = 0;
  if (*rest == '.') {
    rest = std::from_chars(rest, text.data() + text.size(), fraction, std::chars_format::fixed).ptr;
  }
  if (*rest != '\0' && std::string_view(rest) != " UTC") {
    rest = strptime(rest, "%z", &parts);
    if (rest == nullptr || *rest != '\0') {
      return std::nullopt;
    }
  }
  const auto date = year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
  // A year of two digits at the front is a day or a month.
  if (!date.ok() || date.year() < 1970y) {
    return std::nullopt;
  }
  return sys_days(date) + hours(parts.tm_hour) + minutes(parts.tm_min) + seconds(parts.tm_sec - parts.tm_gmtoff) +
         round<microseconds>(duration<double>(fraction));
}

}  // namespace

std::optional<std::string> Context::find(std::string_view key) const {
  const auto found = values.find(key);
  return found == values.end() ? std::nullopt : std::optional(found->second.text);
}

std::optional<Date> Context::time() const {
  const std::string recorded = find("date").value_or("");
  for (const char* format : date_formats) {
    if (const auto parsed = parse_date(recorded, format)) {
      return parsed;
    }
  }
  return std::nullopt;
}

bool is_ever_changing(std::string_view key) {
  constexpr auto keys =
      std::to_array<std::string_view>({"date", "load_avg", "executable", "mhz_per_cpu", "other_work", "references"});
  return std::ranges::find(keys, key) != keys.end();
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
    if (before.find(key) != after.find(key) && !is_ever_changing(key)) {
      changes.push_back({key, before.find(key), after.find(key)});
    }
  }
  return changes;
}

}  // namespace vmcost::tool
