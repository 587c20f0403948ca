#include "tool/results/case_name.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace vmcost::tool {
namespace {

constexpr std::string_view vmcost_suffix = "/iterations:1/manual_time";
constexpr std::array<std::string_view, 7> timing_parts{"manual_time", "real_time", "process_time",   "iterations",
                                                       "repeats",     "min_time",  "min_warmup_time"};

/// The position of the colon in `axis:value`. That of a C++ name, as in `std::map`, is none.
std::size_t axis_colon(std::string_view part) {
  const std::size_t colon = part.find(':');
  return colon == 0 || colon == part.find("::") ? std::string_view::npos : colon;
}

bool is_integer(std::string_view part) {
  return !part.empty() && part.find_first_not_of("-0123456789") == std::string_view::npos;
}

}  // namespace

std::optional<std::string> CaseName::find(std::string_view axis) const {
  const auto found = std::ranges::find(axes, axis, &AxisValue::axis);
  return found == axes.end() ? std::nullopt : std::optional(found->value);
}

CaseName parse_case_name(std::string_view name) {
  const std::vector<std::string> parts = support::split(name, '/');
  CaseName parsed{.question = parts.front()};
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::string& part = parts[i];
    const std::size_t colon = axis_colon(part);
    if (std::ranges::find(timing_parts, part.substr(0, colon)) != timing_parts.end()) {
      continue;
    }
    if (colon != std::string::npos) {
      parsed.axes.push_back({part.substr(0, colon), part.substr(colon + 1)});
    } else if (parsed.axes.empty() && !is_integer(part)) {
      parsed.question += "/" + part;
    } else {
      parsed.axes.push_back({"arg" + std::to_string(parsed.axes.size() + 1), part});
    }
  }
  return parsed;
}

std::string_view short_name(std::string_view name) {
  return name.ends_with(vmcost_suffix) ? name.substr(0, name.size() - vmcost_suffix.size()) : name;
}

}  // namespace vmcost::tool
