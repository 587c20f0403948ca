#include "support/units.hpp"

#include <random>

#include <gtest/gtest.h>

#include "support/exit_code.hpp"

namespace vmcost::support {
namespace {

using namespace std::chrono_literals;

TEST(Units, EverySpellingOfASizeIsBinary) {
  for (const char* text : {"64M", "64MiB", "64mb", "64 MiB", "65536k", "67108864", "67108864B", "0.0625G"}) {
    EXPECT_EQ(parse_size(text), 64U << 20) << text;
  }
  EXPECT_EQ(parse_size("1.5G"), 1536U << 20);
}

TEST(Units, RejectsWhatIsNoSize) {
  for (const char* text :
       {"", "M", ".", "-1", "1,5G", "1.2.3", "1e3", "12x", "1bb", "16384P", "18446744073709551616"}) {
    EXPECT_THROW(parse_size(text), InputError) << text;
  }
}

TEST(Units, DurationsNeedAUnit) {
  EXPECT_EQ(parse_duration("1.5ms"), 1500us);
  EXPECT_EQ(parse_duration("2min"), 120s);
  EXPECT_EQ(parse_duration("0"), 0s);
  for (const char* text : {"5", "s", "-1s", "9999999999h"}) {
    EXPECT_THROW(parse_duration(text), InputError) << text;
  }
}

TEST(Units, CountsAreWhole) {
  EXPECT_EQ(parse_count("40"), 40U);
  for (const char* text : {"", "1.0", "2k", "-1"}) {
    EXPECT_THROW(parse_count(text), InputError) << text;
  }
}

TEST(Units, NamesUseTheLargestExactUnit) {
  EXPECT_EQ(exact_size(1U << 30), "1GiB");
  EXPECT_EQ(exact_size(1536U << 20), "1536MiB");
  EXPECT_EQ(exact_duration(100us), "100us");
  EXPECT_EQ(exact_duration(0s), "0ns");
}

TEST(Units, ExactSpellingsReadBack) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    const std::uint64_t value = random() << (random() % 64);
    EXPECT_EQ(parse_size(exact_size(value)), value);
    const std::chrono::nanoseconds duration(value / 2);
    EXPECT_EQ(parse_duration(exact_duration(duration)), duration);
  }
}

TEST(Units, TablesShowThreeDigits) {
  EXPECT_EQ(readable_time(41'234'567), "41.2 ms");
  EXPECT_EQ(readable_time(999'900), "1.00 ms");
  EXPECT_EQ(readable_time(0.42), "0.42 ns");
  EXPECT_EQ(readable_size(1536.0 * 1024 * 1024), "1.50 GiB");
}

}  // namespace
}  // namespace vmcost::support
