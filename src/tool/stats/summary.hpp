// Descriptive statistics and classical intervals. No function takes an empty sample.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace vmcost::tool {

struct Interval {
  double low = 0;
  double high = 0;

  bool contains(double value) const { return low <= value && value <= high; }
};

double mean(std::span<const double> values);
double median(std::span<const double> values);
/// With n - 1 degrees of freedom; 0 for a single value.
double standard_deviation(std::span<const double> values);

/// The factor on a standard error that gives a two-sided Student interval. `freedom` need not be whole.
double student_factor(double confidence, double freedom);

}  // namespace vmcost::tool
