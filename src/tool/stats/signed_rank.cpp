#include "tool/stats/signed_rank.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include <boost/math/special_functions/erf.hpp>

namespace vmcost::tool {
namespace {

constexpr std::size_t most_exact_pairs = 100;

/// The n (n + 1) / 2 means of two differences, in order. They are counted, never stored: there may be many millions.
class WalshMeans {
 public:
  explicit WalshMeans(std::span<const double> differences) : sorted_(differences.begin(), differences.end()) {
    std::ranges::sort(sorted_);
  }

  std::size_t size() const { return sorted_.size() * (sorted_.size() + 1) / 2; }

  /// The `rank`th smallest, from 1, by bisection between two of the means.
  double at(std::size_t rank) const {
    Interval range{sorted_.front(), sorted_.back()};
    while (range.low < range.high) {
      const double pivot = std::min(std::midpoint(range.low, range.high), std::nextafter(range.high, range.low));
      const Split split = split_at(pivot);
      if (split.count >= rank) {
        range.high = split.last_below;
      } else {
        range.low = split.first_above;
      }
    }
    return range.low;
  }

 private:
  struct Split {
    /// How many means are at most the pivot.
    std::size_t count;
    double last_below;
    double first_above;
  };

  double mean_of(std::size_t i, std::size_t j) const { return (sorted_[i] + sorted_[j]) / 2; }

  Split split_at(double pivot) const {
    Split split{0, sorted_.front(), sorted_.back()};
    std::size_t end = sorted_.size();
    for (std::size_t i = 0; i < sorted_.size(); ++i) {
      end = std::max(end, i);
      while (end > i && mean_of(i, end - 1) > pivot) {
        --end;
      }
      if (end < sorted_.size()) {
        split.first_above = std::min(split.first_above, mean_of(i, end));
      }
      if (end == i) {
        break;
      }
      split.count += end - i;
      split.last_below = std::max(split.last_below, mean_of(i, end - 1));
    }
    return split;
  }

  std::vector<double> sorted_;
};

constexpr double early_share = 0.25;

/// 1/4, 3/20, 1/10 and so on. However many there are, they add up to less than 1.
double weight(std::size_t look) { return 3 / static_cast<double>((look + 3) * (look + 4)); }

}  // namespace

std::size_t fewest_pairs(double risk) { return static_cast<std::size_t>(std::ceil(std::log2(2 / risk))); }

std::size_t critical_rank(std::size_t pairs, double risk) {
  const auto n = static_cast<double>(pairs);
  if (pairs > most_exact_pairs) {
    const double z = std::numbers::sqrt2 * boost::math::erfc_inv(risk);
    const double deviation = std::sqrt(n * (n + 1) * ((2 * n) + 1) / 24);
    return static_cast<std::size_t>(std::max(0.0, (n * (n + 1) / 4) - (z * deviation) + 0.5));
  }
  // Each rank joins the sum with a chance of one half. The lower half of the distribution is enough.
  std::vector<double> chance((pairs * (pairs + 1) / 4) + 1);
  chance[0] = 1;
  for (std::size_t rank = 1; rank <= pairs; ++rank) {
    for (std::size_t sum = chance.size(); sum-- > 0;) {
      chance[sum] = (chance[sum] + (sum >= rank ? chance[sum - rank] : 0)) / 2;
    }
  }
  std::partial_sum(chance.begin(), chance.end(), chance.begin());
  return static_cast<std::size_t>(std::ranges::upper_bound(chance, risk / 2) - chance.begin());
}

double pseudo_median(std::span<const double> differences) {
  const WalshMeans means(differences);
  return std::midpoint(means.at((means.size() + 1) / 2), means.at((means.size() / 2) + 1));
}

std::optional<Interval> signed_rank_interval(std::span<const double> differences, double risk) {
  const std::size_t rank = critical_rank(differences.size(), risk);
  if (rank == 0) {
    return std::nullopt;
  }
  const WalshMeans means(differences);
  return Interval{means.at(rank), means.at(means.size() + 1 - rank)};
}

std::optional<double> Looks::risk_at(std::size_t pairs) const {
  std::size_t look = 0;
  std::size_t due = tool::fewest_pairs(risk_ * early_share * weight(0));
  for (; due < pairs; ++look) {
    due += (due + 1) / 2;
  }
  return due == pairs ? std::optional(risk_ * early_share * weight(look)) : std::nullopt;
}

double Looks::last_risk() const { return risk_ * (1 - early_share); }

std::size_t Looks::fewest_pairs() const { return tool::fewest_pairs(last_risk()); }

}  // namespace vmcost::tool
