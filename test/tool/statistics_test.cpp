// The expected values are SciPy 1.10's, by the call named beside each.
#include <algorithm>
#include <cmath>
#include <random>

#include <gmock/gmock.h>

#include "tool/stats/signed_rank.hpp"
#include "tool/stats/summary.hpp"

namespace vmcost::tool {
namespace {

auto is_interval(double low, double high) {
  return testing::Optional(testing::FieldsAre(testing::DoubleNear(low, 1e-8), testing::DoubleNear(high, 1e-8)));
}

TEST(Statistics, StudentFactorsAreThoseOfTIsf) {
  EXPECT_NEAR(student_factor(0.95, 4), 2.7764451052, 1e-8);
  EXPECT_NEAR(student_factor(0.99, 7.5), 3.4214226881, 1e-7);
  EXPECT_NEAR(student_factor(1 - 1e-6, 2), 999.99925, 1e-4);
}

TEST(SignedRank, CriticalRanksFollowTheDistributionOfWilcoxon) {
  EXPECT_EQ(critical_rank(5, 0.05), 0U);
  EXPECT_EQ(critical_rank(6, 0.05), 1U);
  EXPECT_EQ(critical_rank(10, 0.05), 9U);
  EXPECT_EQ(critical_rank(20, 0.01), 38U);
  EXPECT_EQ(critical_rank(30, 1e-4), 56U);
  EXPECT_EQ(critical_rank(50, 0.01), 374U);
  EXPECT_EQ(critical_rank(1000, 0.01), 226'718U);  // By norm.isf.
}

TEST(SignedRank, TheIntervalIsWhatWilcoxonAccepts) {
  const std::vector differences{0.113, -0.021, 0.058, 0.342, 0.071, 0.009, 0.096, -0.047, 0.131, 0.064, 0.027, 0.083};
  EXPECT_THAT(signed_rank_interval(differences, 0.05), is_interval(0.0185, 0.122));
  EXPECT_DOUBLE_EQ(pseudo_median(differences), 0.066);
}

TEST(SignedRank, TheFewestPairsAreJustEnough) {
  for (const double risk : {0.05, 1.0 / 64, 0.01, 3e-5}) {
    EXPECT_GT(critical_rank(fewest_pairs(risk), risk), 0U) << risk;
    EXPECT_EQ(critical_rank(fewest_pairs(risk) - 1, risk), 0U) << risk;
  }
}

TEST(SignedRank, CountingTheMeansAgreesWithSortingThemDespiteTies) {
  std::mt19937_64 random(1);
  for (std::size_t size = 6; size < 40; ++size) {
    std::vector<double> differences(size);
    std::ranges::generate(differences, [&] { return (static_cast<double>(random() % 15) - 7) / 10; });
    std::vector<double> means;
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = i; j < size; ++j) {
        means.push_back((differences[i] + differences[j]) / 2);
      }
    }
    std::ranges::sort(means);
    const std::size_t rank = critical_rank(size, 0.05);
    EXPECT_THAT(signed_rank_interval(differences, 0.05), is_interval(means[rank - 1], means[means.size() - rank]));
    EXPECT_EQ(pseudo_median(differences), median(means));
  }
}

TEST(Looks, SpendNoMoreThanTheRiskAndEachCanDecide) {
  const Looks looks(0.001);
  double spent = looks.last_risk();
  for (std::size_t pairs = 1; pairs < 100'000; ++pairs) {
    if (const auto risk = looks.risk_at(pairs)) {
      spent += *risk;
      EXPECT_GE(pairs, fewest_pairs(*risk));
    }
  }
  EXPECT_LE(spent, 0.001);
  EXPECT_GT(spent, 0.0009);
}

}  // namespace
}  // namespace vmcost::tool
