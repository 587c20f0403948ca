#include "harness/instruments/disturbance.hpp"

#include <gmock/gmock.h>

#include "harness/instruments/peers.hpp"
#include "harness/instruments/stall_watch.hpp"
#include "support/process.hpp"

namespace vmcost::bench {
namespace {

using namespace std::chrono_literals;

Watch seen(std::chrono::nanoseconds longest, Nanoseconds with_cpu, Nanoseconds lost) {
  Watch watch{.use = {.lost = lost}, .longest_with_cpu = with_cpu};
  watch.gaps.add({}, longest);
  return watch;
}

TEST(Disturbance, IsALossOfTheCpuThatLengthensTheStall) {
  EXPECT_TRUE(lost_its_cpu(seen(4ms, 60us, 4ms), 8ms));
  EXPECT_TRUE(lost_its_cpu(seen(4ms, 60us, 50ms), 100ms));
  EXPECT_FALSE(lost_its_cpu(seen(8ms, 8ms, 4ms), 12ms)) << "the stall was a lock's all the same";
}

TEST(Disturbance, IsNotWhatAnIdleMachineTakes) {
  EXPECT_FALSE(lost_its_cpu(seen(200us, 10us, 200us), 500us));
  EXPECT_FALSE(lost_its_cpu(seen(3ms, 60us, 3ms), 100ms));
}

/// Returns once this thread has itself had a CPU for that long, however long that takes.
void compute_for(std::chrono::nanoseconds length) {
  for (const auto end = detail::thread_cpu_time() + length; detail::thread_cpu_time() < end;) {
  }
}

TEST(Disturbance, AWaitForALockIsNoLossOfTheCpu) {
  const Placement placement(1, 1);
  Bystander bystander(placement.watcher_cpu(0), [] { std::this_thread::sleep_for(5ms); });
  bystander.wake();
  const TimePoint start = Clock::now();
  bystander.open(start);
  bystander.close(start + 20ms);
  bystander.finish();
  // On a loaded machine some of the time was lost as well, but never the sleep itself.
  EXPECT_LE(bystander.seen().use.lost, Clock::now() - start - 5ms);
}

TEST(Disturbance, ABusyThreadOnTheBystandersCpuIsSeen) {
  const Placement placement(1, 1);
  Crew crew(placement);
  StallWatch watch(placement, [] {});
  const Peers neighbour(
      1, [&](std::size_t) { return placement.watcher_cpu(0); },
      [](Peers& peers, std::size_t) {
        for (peers.ready(); peers.on_duty();) {
        }
      });
  Sample sample;
  watch.watch(sample, crew, [](std::size_t) { std::this_thread::sleep_for(100ms); });
  watch.idle(sample);
  EXPECT_EQ(sample.counters.at("disturbed"), 1);
}

TEST(Disturbance, ABusyProcessOnTheCallersCpuIsSeen) {
  const Placement placement(1, 1);
  Crew crew(placement);
  StallWatch watch(placement, [] {});
  const ScopedAffinity inherited(std::vector{placement.caller_cpu(0)});
  const support::Process neighbour({.argv = {"/bin/sh", "-c", "while :; do :; done"}});
  Sample sample;
  watch.watch(sample, crew, [](std::size_t) { compute_for(50ms); });
  EXPECT_EQ(sample.counters.at("disturbed"), 1);
}

TEST(Disturbance, CallersThatShareACpuLoseNothingToEachOther) {
  const ScopedAffinity one_cpu(std::vector{allowed_cpus().back()});
  const Placement placement(2, 0);
  Crew crew(placement);
  const TimePoint start = Clock::now();
  const Lap lap = crew.time([](std::size_t) { compute_for(20ms); });
  EXPECT_GE(lap.use.ran, 40ms);
  // Only the time in which neither ran can have been lost.
  EXPECT_LE(lap.use.lost, Clock::now() - start - lap.use.ran + 1ms);
}

}  // namespace
}  // namespace vmcost::bench
