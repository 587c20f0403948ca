#include "harness/instruments/bystander.hpp"

#include <algorithm>
#include <memory>

namespace vmcost::bench {

void Bystander::wake() {
  opened_ = TimePoint::max();
  closed_ = TimePoint::max();
  const auto running = std::make_shared<std::promise<void>>();
  const std::future<void> is_running = running->get_future();
  worker_.start([this, running] {
    watch_ = {};
    worker_.meter().since_last();
    running->set_value();
    repeat();
  });
  is_running.wait();
}

void Bystander::abandon() noexcept {
  close(TimePoint::min());
  worker_.settle();
}

void Bystander::repeat() {
  // The meter is read only after an operation this slow, so that quick ones are timed without it.
  constexpr std::chrono::microseconds slow{100};
  // Each operation begins at the very time at which the last one ended, so a stall cannot fall between two of them.
  for (TimePoint begin = Clock::now();;) {
    operation_();
    const TimePoint end = Clock::now();
    // In this order, so that a close that is seen has its opening seen too.
    const TimePoint closed = closed_;
    const TimePoint opened = opened_;
    const CpuUse use = end - begin > slow ? worker_.meter().since_last() : CpuUse();
    watch_.use.ran += use.ran;
    if (end >= opened) {
      begin = std::max(begin, opened);
      watch_.gaps.add(begin - opened, end - opened);
      const Nanoseconds lost = std::min<Nanoseconds>(use.lost, end - begin);
      watch_.use.lost += lost;
      watch_.longest_with_cpu = std::max(watch_.longest_with_cpu, end - begin - lost);
    }
    if (end >= closed) {
      break;
    }
    begin = end;
  }
  watch_.use.ran += worker_.meter().since_last().ran;
}

}  // namespace vmcost::bench
