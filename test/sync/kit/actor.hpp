// A thread that does one step at a time, as the test tells it.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "sync/kit/interception.hpp"

namespace vmcost::test {

/// Ends the test program, with a message, if `condition` is still false after a time that only a hang explains.
void wait_until(const std::function<bool()>& condition);

class Actor {
 public:
  using Step = std::function<void()>;

  Actor();
  ~Actor();
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;

  /// Begins a step once the previous one has ended.
  void start(Step step);
  void finish();
  void run(Step step);

  /// Waits until the step has ended or sleeps in the library, and says whether it sleeps.
  bool is_stuck();
  bool gets_stuck_in(Step step);

  std::thread::id id() const { return thread_.get_id(); }

 private:
  void work();

  SleepWatch sleep_;
  std::mutex mutex_;
  std::condition_variable started_;
  Step step_;
  std::atomic<bool> busy_{false};
  std::thread thread_;
};

/// Holds a thread at a point in its step, outside the library, until the test opens it.
class Gate {
 public:
  void pass() {
    reached_ = true;
    wait_until([this] { return open_.load(); });
  }
  void await_arrival() {
    wait_until([this] { return reached_.load(); });
  }
  void open() { open_ = true; }

 private:
  std::atomic<bool> reached_{false};
  std::atomic<bool> open_{false};
};

}  // namespace vmcost::test
