#include "tool/stats/summary.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

// Where TBB is installed, <execution> would have to be linked with it.
#define BOOST_NO_CXX17_HDR_EXECUTION
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>

namespace vmcost::tool {
namespace {

using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using Student = boost::math::students_t_distribution<double, InDoubles>;

}  // namespace

// The running form keeps the mean of equal values exact, and so their deviation zero.
double mean(std::span<const double> values) {
  return values.size() < 2 ? values.front() : boost::math::statistics::mean_and_sample_variance(values).first;
}

double median(std::span<const double> values) {
  std::vector<double> copy(values.begin(), values.end());
  const auto middle = copy.begin() + (std::ssize(copy) / 2);
  std::ranges::nth_element(copy, middle);
  return copy.size() % 2 == 1 ? *middle : std::midpoint(*std::max_element(copy.begin(), middle), *middle);
}

double standard_deviation(std::span<const double> values) {
  return values.size() < 2 ? 0 : std::sqrt(boost::math::statistics::mean_and_sample_variance(values).second);
}

double student_factor(double confidence, double freedom) {
  return quantile(complement(Student(freedom), (1 - confidence) / 2));
}

}  // namespace vmcost::tool
