#include "tool/stats/summary.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <boost/math/distributions/students_t.hpp>

namespace vmcost::tool {
namespace {

using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using Student = boost::math::students_t_distribution<double, InDoubles>;

double count_of(std::span<const double> values) { return static_cast<double>(values.size()); }

double variance_of_mean(std::span<const double> values) {
  return std::pow(standard_deviation(values), 2) / count_of(values);
}

std::optional<std::vector<double>> logarithms(std::span<const double> values) {
  if (values.size() < 2 || std::ranges::min(values) <= 0) {
    return std::nullopt;
  }
  std::vector<double> logs(values.size());
  std::ranges::transform(values, logs.begin(), [](double value) { return std::log(value); });
  return logs;
}

}  // namespace

double mean(std::span<const double> values) {
  // Summing offsets from the first value keeps the mean of equal values exact, and so their deviation zero.
  double sum = 0;
  for (const double value : values) {
    sum += value - values.front();
  }
  return values.front() + (sum / count_of(values));
}

double median(std::span<const double> values) {
  std::vector<double> copy(values.begin(), values.end());
  const auto middle = copy.begin() + (std::ssize(copy) / 2);
  std::ranges::nth_element(copy, middle);
  return copy.size() % 2 == 1 ? *middle : std::midpoint(*std::max_element(copy.begin(), middle), *middle);
}

double standard_deviation(std::span<const double> values) {
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) {
    squares += (value - centre) * (value - centre);
  }
  return values.size() < 2 ? 0 : std::sqrt(squares / (count_of(values) - 1));
}

double student_factor(double confidence, double freedom) {
  return quantile(complement(Student(freedom), (1 - confidence) / 2));
}

double two_sided_p(double t, double freedom) { return 2 * cdf(complement(Student(freedom), std::abs(t))); }

std::optional<Interval> mean_interval(std::span<const double> values, double confidence) {
  if (values.size() < 2) {
    return std::nullopt;
  }
  const double margin = student_factor(confidence, count_of(values) - 1) * std::sqrt(variance_of_mean(values));
  return Interval{mean(values) - margin, mean(values) + margin};
}

std::optional<Interval> log_interval(std::span<const double> values, double confidence) {
  const auto logs = logarithms(values);
  const auto interval = logs ? mean_interval(*logs, confidence) : std::nullopt;
  return interval ? std::optional(Interval{std::exp(interval->low), std::exp(interval->high)}) : std::nullopt;
}

std::optional<Interval> ratio_interval(std::span<const double> baseline, std::span<const double> candidate,
                                       double confidence) {
  const auto before = logarithms(baseline);
  const auto after = logarithms(candidate);
  if (!before || !after) {
    return std::nullopt;
  }
  const double a = variance_of_mean(*before);
  const double b = variance_of_mean(*after);
  double margin = 0;
  if (a + b > 0) {
    const double freedom =
        (a + b) * (a + b) / ((a * a / (count_of(baseline) - 1)) + (b * b / (count_of(candidate) - 1)));
    margin = student_factor(confidence, freedom) * std::sqrt(a + b);
  }
  const double shift = mean(*after) - mean(*before);
  return Interval{std::exp(shift - margin), std::exp(shift + margin)};
}

}  // namespace vmcost::tool
