#include "sync/kit/actor.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include <gtest/gtest.h>

namespace vmcost::test {

void wait_until(const std::function<bool()>& condition) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      ADD_FAILURE() << "a thread is stuck";
      std::fflush(nullptr);
      std::_Exit(1);
    }
    std::this_thread::sleep_for(50us);
  }
}

Actor::Actor() : thread_([this] { work(); }) {}

Actor::~Actor() {
  start(nullptr);
  thread_.join();
}

void Actor::start(Step step) {
  finish();
  const std::lock_guard lock(mutex_);
  step_ = std::move(step);
  busy_ = true;
  started_.notify_one();
}

void Actor::finish() {
  wait_until([this] { return !busy_; });
}

void Actor::run(Step step) {
  start(std::move(step));
  finish();
}

bool Actor::is_stuck() {
  wait_until([this] { return !busy_ || sleep_.asleep(); });
  return busy_;
}

bool Actor::gets_stuck_in(Step step) {
  start(std::move(step));
  return is_stuck();
}

void Actor::work() {
  sleep_.follow_this_thread();
  for (;;) {
    std::unique_lock lock(mutex_);
    started_.wait(lock, [this] { return busy_.load(); });
    const Step step = std::move(step_);
    lock.unlock();
    if (!step) {
      return;
    }
    step();
    busy_ = false;
  }
}

}  // namespace vmcost::test
