#include "tool/stats/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iostream>
#include <map>
#include <random>

#include <gmock/gmock.h>

namespace vmcost::tool {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

constexpr std::size_t length = 40;
constexpr int trials = 1000;

class ChangePoints : public testing::Test {
 protected:
  /// Forty runs with 5% noise, which rise by `step` at `at`.
  std::vector<double> series(std::size_t at = length, double step = 1.2) {
    std::vector<double> values(length);
    for (std::size_t i = 0; i < length; ++i) {
      values[i] = 1000 * (i >= at ? step : 1) * (1 + (0.05 * normal_(random_)));
    }
    return values;
  }

  /// The share of tries that hold. It is printed, for the figures in docs/tracking.md.
  template <class Try>
  static double rate(const std::string& what, const Try& holds, int tries = trials) {
    int count = 0;
    for (int i = 0; i < tries; ++i) {
      count += holds() ? 1 : 0;
    }
    std::cout << what << ": " << count << " of " << tries << '\n';
    return static_cast<double>(count) / tries;
  }

  double placed(std::size_t at, const ShiftRules& rules, double step = 1.2) {
    return rate("placed at " + std::to_string(at), [&] {
      const auto shifts = find_shifts(series(at, step), rules);
      return shifts.size() == 1 && shifts[0].index + 1 >= at && shifts[0].index <= at + 1;
    });
  }

  double normal() { return normal_(random_); }
  std::mt19937_64& random() { return random_; }

 private:
  std::mt19937_64 random_{2024};
  std::normal_distribution<> normal_;
};

/// About as many series as the default suite gives.
constexpr ShiftRules among_many{.false_alarm_rate = 0.01 / 1000};

TEST_F(ChangePoints, PlacesAStepOfAFifthWithinOneRun) {
  for (const std::size_t at : {5U, 10U, 20U, 30U, 35U}) {
    EXPECT_GE(placed(at, {}), 0.95) << at;
  }
}

TEST_F(ChangePoints, StillPlacesItAmongAThousandSeries) {
  for (const std::size_t at : {10U, 20U, 30U}) {
    EXPECT_GE(placed(at, among_many), 0.95) << at;
  }
  EXPECT_GE(placed(35, among_many), 0.75);
  EXPECT_GE(placed(37, among_many, 1.5), 0.95);
}

TEST_F(ChangePoints, FlatSeriesSeldomRaiseAnAlarm) {
  EXPECT_LE(rate("flat", [&] { return !find_shifts(series(), {}).empty(); }), 0.01);
  EXPECT_LE(rate("flat, no threshold", [&] { return !find_shifts(series(), {.threshold = 0}).empty(); }), 0.02);
}

TEST_F(ChangePoints, ALoneSpikeIsNoChangeWhereverItIs) {
  std::size_t at = 0;
  const auto alarm = [&] {
    std::vector<double> values = series();
    values[at++ % length] *= 50;
    return !find_shifts(values, {}).empty();
  };
  EXPECT_LE(rate("spike", alarm), 0.01);
}

TEST_F(ChangePoints, ASpikeHidesNoStep) {
  const auto found = [&] {
    std::vector<double> values = series(25);
    values[10] *= 50;
    return find_shifts(values, among_many).size() == 1;
  };
  EXPECT_GE(rate("step behind a spike", found), 0.95);
}

TEST_F(ChangePoints, NoiseThatIsNotNormalSeldomRaisesAnAlarm) {
  std::student_t_distribution<> heavy(3);
  std::bernoulli_distribution slow_mode(0.2);
  double drift = 0;
  const std::map<std::string, std::function<double()>> kinds{
      {"heavy tails", [&] { return 0.05 * heavy(random()); }},
      {"slow mode", [&] { return (0.03 * normal()) + (slow_mode(random()) ? 0.4 : 0); }},
      {"drift", [&] { return drift = (0.5 * drift) + (0.043 * normal()); }}};
  for (const auto& [kind, noise] : kinds) {
    const auto alarm = [&next = noise] {
      std::vector<double> values(length);
      std::ranges::generate(values, [&] { return std::exp(next()); });
      return !find_shifts(values, among_many).empty();
    };
    EXPECT_LE(rate(kind, alarm, 10 * trials), 0.002) << kind;
  }
}

TEST(Shifts, NeedThreeRunsAtTheNewLevel) {
  std::vector<double> values(10, 100);
  values.insert(values.end(), 2, 200);
  EXPECT_THAT(find_shifts(values, {}), IsEmpty());
  values.push_back(200);
  EXPECT_THAT(find_shifts(values, {}), ElementsAre(testing::FieldsAre(10, 100, 200, true)));
}

TEST(Shifts, StopLastingAsSoonAsARunIsClearlyBack) {
  std::vector<double> values(10, 100);
  values.insert(values.end(), 6, 200);
  values.push_back(100);
  EXPECT_THAT(find_shifts(values, {}), ElementsAre(Field(&ChangePoint::lasts, false)));
  values.insert(values.end(), 5, 100);
  EXPECT_THAT(find_shifts(values, {}),
              ElementsAre(Field(&ChangePoint::lasts, false), Field(&ChangePoint::lasts, true)));
}

TEST(Shifts, LastThroughAPartialRepair) {
  std::vector<double> values(10, 100);
  values.insert(values.end(), 6, 400);
  values.insert(values.end(), 6, 150);
  EXPECT_TRUE(find_shifts(values, {}).at(0).lasts);
}

TEST(Shifts, CanStartFromZero) {
  const std::vector<double> values{0, 0, 0, 0, 0, 0, 30, 31, 29, 30};
  EXPECT_THAT(find_shifts(values, {}), ElementsAre(testing::FieldsAre(6, 0, 30, true)));
  EXPECT_THAT(find_shifts(std::vector<double>(20, 0), {}), IsEmpty());
}

TEST(Shifts, MustPassTheThresholdAndTheFloor) {
  const std::vector<double> values{100, 100, 100, 108, 108, 108};
  EXPECT_THAT(find_shifts(values, {}), IsEmpty());
  EXPECT_EQ(find_shifts(values, {.threshold = 0.05}).size(), 1);
  EXPECT_THAT(find_shifts(values, {.threshold = 0.05, .floor = 10}), IsEmpty());
}

TEST(Shifts, ThatAreEachTooSmallAddUp) {
  const std::vector<double> values{100, 100, 100, 107, 107, 107, 114, 114, 114};
  EXPECT_THAT(find_shifts(values, {}), ElementsAre(testing::FieldsAre(6, 100, 114, true)));
}

TEST(Shifts, AreNotMadeOfARareSlowMode) {
  std::vector<double> values(40, 100);
  for (const std::size_t slow : {4U, 15U, 26U, 37U, 38U, 39U}) {
    values[slow] = 150;
  }
  EXPECT_THAT(find_shifts(values, {.false_alarm_rate = 1e-4}), IsEmpty());
}

}  // namespace
}  // namespace vmcost::tool
