#include "schema/case_name.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace vmcost::schema {
namespace {

struct Setting {
  std::string_view question;
  std::string_view axis;
  std::string_view value;
};

/// Stored results rely on these, so a released row never changes.
constexpr auto defaults = std::to_array<Setting>({
    {"release/stall", "slice", "16MiB"},
    {"release/stall", "pace", "auto"},
    {"release/stall", "mapper", "off"},
    {"release/observer", "mapper", "off"},
    {"release/reuse", "threads", "1"},
    {"release/reuse", "workers", "threads"},
    {"heap/handoff", "batch", "4096"},
    {"heap/handoff", "consumer", "allocates"},
    {"heap/turnover", "lifetime", "short"},
    {"heap/aging", "survivors", "32"},
    {"pretouch/touch", "chunk", "4MiB"},
    {"pretouch/touch", "bystander", "none"},
    {"handshake/latency", "fences", "asymmetric"},
});

/// A new race needs no row here: its control reports `sound` as 0, which excuses its faults in the same way.
constexpr auto controls = std::to_array<Setting>({
    {"fence/litmus", "method", "none"},
    {"fence/litmus", "method", "local"},
    {"fence/card_race", "barrier", "conditional_unfenced"},
    {"handshake/suspend", "critical", "ignored"},
});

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
  return found == axes.end() ? std::optional<std::string>(default_of(question, axis)) : found->value;
}

std::vector<AxisValue> CaseName::all_axes() const {
  std::vector<AxisValue> all = axes;
  std::erase_if(all, [&](const AxisValue& given) { return default_of(question, given.axis).has_value(); });
  for (const Setting& row : defaults) {
    if (row.question == question) {
      all.push_back({std::string(row.axis), find(row.axis).value_or("")});
    }
  }
  return all;
}

std::string CaseName::text() const {
  std::string name = question;
  for (const auto& [axis, value] : axes) {
    if (value != default_of(question, axis)) {
      name.append("/").append(axis).append(":").append(value);
    }
  }
  return name;
}

bool CaseName::is_control() const {
  return std::ranges::any_of(
      controls, [&](const Setting& row) { return row.question == question && find(row.axis) == row.value; });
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
  return name.ends_with(case_suffix) ? name.substr(0, name.size() - case_suffix.size()) : name;
}

std::optional<std::string_view> default_of(std::string_view question, std::string_view axis) {
  for (const Setting& row : defaults) {
    if (row.question == question && row.axis == axis) {
      return row.value;
    }
  }
  return std::nullopt;
}

}  // namespace vmcost::schema
