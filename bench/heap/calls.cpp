#include "heap/calls.hpp"

#include <numeric>
#include <utility>
#include <vector>

namespace vmcost::bench {
namespace {

Nanoseconds longest_interruption(Nanoseconds length) {
  Clock::duration longest{};
  TimePoint last = Clock::now();
  for (const auto end = last + length; last < end;) {
    const TimePoint now = Clock::now();
    longest = std::max(longest, now - std::exchange(last, now));
  }
  return longest;
}

}  // namespace

void CallTimes::record(Sample& sample, Crew& crew) const {
  std::vector<Nanoseconds> idle(crew.size());
  crew.each([&](std::size_t i) {
    const std::span<Nanoseconds> own = times_.part(i, calls_each_);
    idle[i] = longest_interruption(std::accumulate(own.begin(), own.end(), Nanoseconds()));
  });
  sample.set("idle_max_ns", std::ranges::max(idle));
  sample.set("max_ns", longest());
  sample.set("p99_ns", quantile(times_.all(), 0.99));
}

}  // namespace vmcost::bench
