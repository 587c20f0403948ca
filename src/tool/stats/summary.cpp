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

std::optional<LogSample> log_sample(std::span<const double> values) {
  if (values.size() < 2 || std::ranges::min(values) <= 0) {
    return std::nullopt;
  }
  std::vector<double> logs(values.size());
  std::ranges::transform(values, logs.begin(), [](double value) { return std::log(value); });
  return LogSample{mean(logs), standard_deviation(logs), count_of(logs)};
}

Interval ratio_interval(const LogSample& baseline, const LogSample& candidate, double confidence) {
  const double a = baseline.deviation * baseline.deviation / baseline.count;
  const double b = candidate.deviation * candidate.deviation / candidate.count;
  double margin = 0;
  if (a + b > 0) {
    const double freedom = (a + b) * (a + b) / ((a * a / (baseline.count - 1)) + (b * b / (candidate.count - 1)));
    margin = student_factor(confidence, freedom) * std::sqrt(a + b);
  }
  const double shift = candidate.mean - baseline.mean;
  return {std::exp(shift - margin), std::exp(shift + margin)};
}

}  // namespace vmcost::tool
