// What the tool knows about a metric from its name alone, so that other programs' counters are treated sensibly too.
#pragma once

#include <string>
#include <string_view>

namespace vmcost::tool {

enum class Unit { nanoseconds, bytes, ratio, count, bytes_per_second, per_second };

/// Which way is better. `neither` is for figures that describe the measurement, such as `samples`, or its control.
enum class Direction { lower, higher, neither };

struct MetricTraits {
  Unit unit = Unit::count;
  Direction better = Direction::lower;
  /// Whether `better` is only the default, for a name that says nothing.
  bool assumed = false;
  /// Whether rounds add up (`trials`) rather than repeat one figure.
  bool is_total = false;
  /// Whether it counts broken guarantees (`violations`), so that any at all matter.
  bool is_fault = false;
  /// Two values at or below this are both as good as nothing, whatever their ratio.
  double floor = 0;
};

MetricTraits traits_of(std::string_view metric);

/// `ns`, `bytes`, `ratio`, `count`, `bytes/s` or `1/s`.
std::string_view unit_name(Unit unit);

/// Three significant digits and the unit: `41.2 ms`, `1.50 GiB`, `98%`, `16.4k`.
std::string readable(Unit unit, double value);
inline std::string readable(std::string_view metric, double value) { return readable(traits_of(metric).unit, value); }

}  // namespace vmcost::tool
