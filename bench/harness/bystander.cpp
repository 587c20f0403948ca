#include "harness/bystander.hpp"

#include <algorithm>
#include <memory>

namespace vmcost::bench {

void Bystander::wake() {
  opened_ = TimePoint::max();
  closed_ = TimePoint::max();
  const auto running = std::make_shared<std::promise<void>>();
  const std::future<void> is_running = running->get_future();
  worker_.start([this, running] {
    gaps_ = {};
    running->set_value();
    repeat();
  });
  is_running.wait();
}

const Gaps& Bystander::finish() {
  worker_.wait();
  return gaps_;
}

const Gaps& Bystander::watch_for(Clock::duration length) {
  // Leaves the bystander time to warm up, and this thread time to fall asleep, as before a real step.
  constexpr std::chrono::microseconds lead{100};
  wake();
  const TimePoint start = Clock::now() + lead;
  open(start);
  close(start + length);
  return finish();
}

void Bystander::repeat() {
  for (TimePoint previous = Clock::now();;) {
    operation_();
    const TimePoint now = Clock::now();
    // In this order, so that a close that is seen has its opening seen too.
    const TimePoint closed = closed_;
    const TimePoint opened = opened_;
    if (now >= opened) {
      gaps_.add(std::max(previous, opened) - opened, now - opened);
    }
    if (now >= closed) {
      return;
    }
    previous = now;
  }
}

}  // namespace vmcost::bench
