#include <map>
#include <set>

#include <gmock/gmock.h>

#include "schema/case_name.hpp"
#include "schema/conditions.hpp"
#include "schema/counters.hpp"

namespace vmcost::schema {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

std::optional<bool> holds(const Condition& condition, const std::map<std::string_view, double>& figures) {
  return condition.holds(
      [&](std::string_view name) { return figures.contains(name) ? std::optional(figures.at(name)) : std::nullopt; });
}

TEST(Counters, EachIsDeclaredOnceAndWhole) {
  std::set<std::string_view> seen;
  for (const Counter& counter : counters()) {
    SCOPED_TRACE(counter.name);
    EXPECT_TRUE(seen.insert(counter.name).second);
    EXPECT_FALSE(counter.summary.empty());
    EXPECT_NE(counter.better, Direction::unknown);
    EXPECT_EQ(counter.unit, meaning_of(counter.name, Origin::other).unit) << "a name ends in its unit";
    if (counter.role == Role::control || counter.role == Role::noise) {
      EXPECT_EQ(counter.better, Direction::neither);
    }
    if (!counter.control.empty()) {
      EXPECT_EQ(meaning_of(counter.control).role, Role::control);
    }
  }
}

TEST(Counters, EachPhaseHasACounterOfItsOwnName) {
  EXPECT_EQ(meaning_of("phase_12_overhead_ratio").name, "phase_12_overhead_ratio");
  EXPECT_EQ(meaning_of("phase_12_overhead_ratio").better, Direction::lower);
  for (const char* name : {"phase", "phase_1", "phase__overhead_ratio", "phase_1x_overhead_ratio"}) {
    EXPECT_EQ(find_counter(name), nullptr) << name;
  }
}

TEST(Counters, AnotherProgramsCounterMeansOnlyWhatItsSpellingSays) {
  EXPECT_EQ(meaning_of("samples").fold, Fold::total);
  EXPECT_EQ(meaning_of("samples", Origin::other).fold, Fold::median);
  EXPECT_EQ(meaning_of("violations", Origin::other).role, Role::detail);
  EXPECT_EQ(meaning_of("returned_ratio", Origin::other).better, Direction::unknown);
  EXPECT_EQ(meaning_of("items_per_second", Origin::other).better, Direction::higher);
}

TEST(Counters, ARateIsKnownHoweverItIsSpelled) {
  for (const char* name : {"Throughput", "GFLOPS", "msgs_per_sec", "rows/s", "BytesPerSecond", "read bandwidth"}) {
    EXPECT_EQ(meaning_of(name, Origin::other).better, Direction::higher) << name;
    EXPECT_FALSE(meaning_of(name, Origin::other).is_presumed) << name;
  }
  EXPECT_TRUE(meaning_of("DecodeRate", Origin::other).is_presumed);
  for (const char* name : {"hits", "miss_rate", "errors_per_second", "InvRate", "generate", "balance"}) {
    EXPECT_EQ(meaning_of(name, Origin::other).better, Direction::unknown) << name;
  }
}

TEST(Counters, AreShownInTheirUnit) {
  const auto shown = [](std::string_view name, double value) { return readable(meaning_of(name).unit, value); };
  EXPECT_EQ(shown("real_time", 41'234'567), "41.2 ms");
  EXPECT_EQ(shown("returned_ratio", -0.001), "0%");
  EXPECT_EQ(shown("bytes_per_second", 3 << 20), "3.00 MiB/s");
  EXPECT_EQ(shown("faults", 16'384), "16.4k");
  EXPECT_EQ(shown("faults", 1024), "1024");
}

TEST(Counters, TablesShowKeyCountersAndThenControls) {
  EXPECT_THAT(key_counters({"real_time", "held_bytes", "live_bytes", "purged_held_bytes", "idle_held_bytes"}),
              ElementsAre("idle_held_bytes", "purged_held_bytes"));
  EXPECT_THAT(key_counters({"idle_stall_max_ns", "drain_ns", "stall_max_ns"}),
              ElementsAre("stall_max_ns", "idle_stall_max_ns"));
  EXPECT_THAT(key_counters({"trials", "conclusive", "violations"}), ElementsAre("violations", "conclusive"));
}

TEST(Counters, Folds) {
  EXPECT_EQ(folded({4, 1, 9, 2}, Fold::median), 3);
  EXPECT_EQ(folded({4, 1, 9, 2}, Fold::total), 16);
  EXPECT_EQ(folded({4, 1, 9, 2}, Fold::maximum), 9);
}

TEST(CaseNames, SplitIntoQuestionAndAxes) {
  const std::string name = "release/stall/size:1GiB/threads:2/iterations:1/manual_time";
  EXPECT_THAT(parse_case_name(name),
              FieldsAre("release/stall", ElementsAre(AxisValue{"size", "1GiB"}, AxisValue{"threads", "2"})));
  EXPECT_EQ(short_name(name), "release/stall/size:1GiB/threads:2");
}

TEST(CaseNames, OfOtherProgramsGetNumberedAxes) {
  EXPECT_THAT(parse_case_name("Fill<std::map>/std::less/64/-1/repeats:3/real_time"),
              FieldsAre("Fill<std::map>/std::less", ElementsAre(AxisValue{"arg1", "64"}, AxisValue{"arg2", "-1"})));
}

TEST(CaseNames, AnAxisAtItsDefaultIsLeftOutAndStillKnown) {
  const CaseName given{"release/stall", {{"size", "1GiB"}, {"slice", "16MiB"}, {"pace", "on"}}};
  EXPECT_EQ(given.text(), "release/stall/size:1GiB/pace:on");
  const CaseName parsed = parse_case_name(given.text() + std::string(case_suffix));
  EXPECT_EQ(parsed.find("slice"), "16MiB");
  EXPECT_EQ(parsed.all_axes(), given.all_axes());
  EXPECT_THAT(parsed.all_axes(), testing::Contains(AxisValue{"mapper", "off"}));
  EXPECT_EQ(parse_case_name("BM_copy/64").find("slice"), std::nullopt);
}

TEST(CaseNames, AControlBelongsToItsQuestion) {
  EXPECT_TRUE(parse_case_name("fence/litmus/method:local").is_control());
  EXPECT_FALSE(parse_case_name("fence/litmus/method:signal").is_control());
  EXPECT_FALSE(parse_case_name("fence/cost/method:local").is_control());
}

TEST(Conditions, OnlyTheProcessItselfCanSayThatItWasDisturbed) {
  EXPECT_EQ(holds(disturbed, {{"stall_max_ns", 4e6}, {"disturbed", 1}}), true);
  EXPECT_EQ(holds(disturbed, {{"stall_max_ns", 4e6}, {"runqueue_wait_ns", 3.9e6}}), std::nullopt);
  EXPECT_EQ(holds(disturbed, {{"stall_max_ns", 4e6}, {"runqueue_wait_ns", 3.9e6}, {"disturbed", 0}}), false);
  EXPECT_EQ(holds(disturbed, {{"oversubscribed", 1}}), std::nullopt);
}

TEST(Conditions, ARaceIsInconclusiveOnlyWithNoFaultAndFewExpected) {
  EXPECT_EQ(holds(inconclusive, {{"violations", 0}, {"control_events", 4}}), true);
  EXPECT_EQ(holds(inconclusive, {{"violations", 0}, {"control_events", 5}}), false);
  EXPECT_EQ(holds(inconclusive, {{"violations", 1}, {"control_events", 0}}), false);
  EXPECT_EQ(holds(inconclusive, {{"real_time", 1}}), std::nullopt);
}

}  // namespace
}  // namespace vmcost::schema
