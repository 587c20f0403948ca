#include "harness/instruments/gaps.hpp"

#include <algorithm>
#include <random>

#include <gmock/gmock.h>

namespace vmcost::bench {
namespace {

using namespace std::chrono_literals;

class GapsOfAWatch : public testing::Test {
 protected:
  void add(Gaps::Duration length, int times = 1) {
    for (; times > 0; --times, now += length) {
      gaps.add(now, now + length);
    }
  }

  Gaps gaps;
  Gaps::Duration now{};
};

TEST_F(GapsOfAWatch, OneLongStallAmongManyQuickOperationsShowsInThePercentile) {
  add(10us, 5000);
  add(40ms);
  add(10us, 5000);
  EXPECT_EQ(gaps.count(), 10'001U);
  EXPECT_EQ(gaps.longest(), 40ms);
  EXPECT_EQ(gaps.percentile(0.99), 40ms);
  EXPECT_EQ(gaps.percentile(0.5), 10us);
}

TEST_F(GapsOfAWatch, PercentilesAreWithinASixteenthOfTheExactOnes) {
  std::mt19937 random(1);
  std::vector<Gaps::Duration> lengths;
  for (int i = 0; i < 3000; ++i) {
    add(lengths.emplace_back(random() % (2U << (random() % 24))));
  }
  std::ranges::sort(lengths);
  for (const double share : {0.01, 0.5, 0.99}) {
    Gaps::Duration below{};
    const auto exact = std::ranges::find_if(lengths, [&](auto length) { return (below += length) >= share * now; });
    EXPECT_NEAR(gaps.percentile(share).count(), exact->count(), exact->count() / 16.0) << share;
  }
}

TEST_F(GapsOfAWatch, TheTimelineShowsAStallInEveryBinThatItCovers) {
  add(1024ns, 100);
  add(102'400ns);
  add(1024ns, 100);
  EXPECT_EQ(gaps.bin_width(), 8192ns);
  EXPECT_THAT(gaps.timeline(65'536ns, now), testing::ElementsAre(1024, 102'400, 102'400, 102'400, 1024));
}

}  // namespace
}  // namespace vmcost::bench
