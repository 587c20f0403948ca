#include "tool/results/metric.hpp"

#include <array>
#include <cmath>

#include <fmt/format.h>

#include "support/units.hpp"

namespace vmcost::tool {
namespace {

struct Rule {
  /// A whole name, or with a leading `*` the end of one.
  std::string_view pattern;
  MetricTraits traits;
};

// The floors are what the rest of the process, and the kernel's batched accounting, add to a figure that should be 0.
constexpr MetricTraits share{.unit = Unit::ratio, .better = Direction::higher, .floor = 0.05};
constexpr MetricTraits resident{.unit = Unit::bytes, .floor = 1 << 20};
constexpr MetricTraits kernel_events{.floor = 4};

// The first match holds.
constexpr auto rules = std::to_array<Rule>({
    {"real_time", {Unit::nanoseconds, Direction::lower}},
    {"violations", {.is_total = true, .is_fault = true}},
    {"lost_updates", {.is_total = true, .is_fault = true}},
    {"samples", {.better = Direction::neither, .is_total = true}},
    {"stall_samples", {.better = Direction::neither, .is_total = true}},
    {"trials", {.better = Direction::neither, .is_total = true}},
    {"control_events", {.better = Direction::neither, .is_total = true}},
    {"sound", {.better = Direction::neither}},
    {"again_ns", {Unit::nanoseconds, Direction::neither}},
    {"system_calls", {}},
    {"conclusive", {.better = Direction::neither}},
    {"oversubscribed", {.better = Direction::neither}},
    {"idle_stall_max_ns", {Unit::nanoseconds, Direction::neither}},
    {"idle_max_ns", {Unit::nanoseconds, Direction::neither}},
    {"live_bytes", {Unit::bytes, Direction::neither}},
    {"prebacked_ratio", {Unit::ratio, Direction::neither}},
    {"returned_ratio", share},
    {"backed_ratio", share},
    {"huge_ratio", share},
    {"cards_cleaned", {.better = Direction::higher}},
    {"fences", {}},
    {"tlb_shootdowns", kernel_events},
    {"call_interrupts", kernel_events},
    {"first_write_faults", kernel_events},
    {"*faults", {}},
    {"kept_bytes", resident},
    {"*held_bytes", resident},
    {"lazy_free_bytes", resident},
    {"*bytes_per_second", {Unit::bytes_per_second, Direction::higher}},
    {"*_per_second", {Unit::per_second, Direction::higher}},
    {"*/s", {Unit::per_second, Direction::higher}},
    {"*_ns", {Unit::nanoseconds, Direction::lower}},
    {"*_bytes", {Unit::bytes, Direction::lower}},
    {"*_ratio", {.unit = Unit::ratio, .assumed = true}},
});

std::string readable_count(double value) {
  if (std::abs(value) < 10'000 && (value == std::round(value) || std::abs(value) >= 100)) {
    return fmt::format("{:.0f}", value);
  }
  std::string_view prefix;
  for (const std::string_view larger : {"k", "M", "G", "T"}) {
    if (std::abs(value) >= 999.5) {
      value /= 1000;
      prefix = larger;
    }
  }
  return fmt::format("{:.3g}{}", value, prefix);
}

}  // namespace

MetricTraits traits_of(std::string_view metric) {
  for (const Rule& rule : rules) {
    if (rule.pattern.starts_with('*') ? metric.ends_with(rule.pattern.substr(1)) : metric == rule.pattern) {
      return rule.traits;
    }
  }
  return {.assumed = true};
}

std::string_view unit_name(Unit unit) {
  constexpr std::array<std::string_view, 6> names{"ns", "bytes", "ratio", "count", "bytes/s", "1/s"};
  return names.at(static_cast<std::size_t>(unit));
}

std::string readable(Unit unit, double value) {
  switch (unit) {
    case Unit::nanoseconds:
      return support::readable_time(value);
    case Unit::bytes:
      return support::readable_size(value);
    case Unit::ratio:
      // Adding zero turns the -0 of a slightly negative share into 0.
      return fmt::format("{:.0f}%", std::round(value * 100) + 0.0);
    case Unit::bytes_per_second:
      return support::readable_size(value) + "/s";
    case Unit::per_second:
      return readable_count(value) + "/s";
    case Unit::count:
      break;
  }
  return readable_count(value);
}

}  // namespace vmcost::tool
