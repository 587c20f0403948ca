#pragma once

#include <sys/types.h>

#include <deque>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "harness/api/clock.hpp"
#include "harness/instruments/placement.hpp"
#include "os/file.hpp"

namespace vmcost::bench {

/// A fork of this process with one pinned thread, which runs a task whenever it is asked to. It ends with this object,
/// and with this process at the latest.
class ForkedWorker {
 public:
  /// Throws Skip if this process has a second thread, such as an allocator's, since the fork would lack it.
  ForkedWorker(int cpu, const std::function<std::string()>& task);
  ForkedWorker(const ForkedWorker&) = delete;
  ForkedWorker& operator=(const ForkedWorker&) = delete;
  ~ForkedWorker();

  void start_at(TimePoint time) const;
  /// What the task returned. Throws Skip if it ran out of memory or threads, and std::runtime_error if it failed.
  std::string answer() const;

 private:
  detail::File socket_;
  pid_t pid_ = 0;
};

/// The callers of a placement, each in a process of its own. Make it before any thread.
template <class Result>
  requires std::is_trivially_copyable_v<Result>
class ProcessCrew {
 public:
  /// `step` is given the caller's index, and sees the memory of this process as it is now.
  ProcessCrew(const Placement& placement, const std::function<Result(std::size_t)>& step) {
    for (std::size_t i = 0; i < placement.callers(); ++i) {
      workers_.emplace_back(placement.caller_cpu(i), [&] {
        const Result result = step(i);
        return std::string(reinterpret_cast<const char*>(&result), sizeof result);
      });
    }
  }

  /// Runs the step in all of them at once.
  std::vector<Result> run() const {
    // A time that leaves all of them room to wake. At a barrier, one that died would keep the others waiting.
    const TimePoint start = Clock::now() + (std::chrono::microseconds(50) * (4 + std::ssize(workers_)));
    for (const ForkedWorker& worker : workers_) {
      worker.start_at(start);
    }
    std::vector<Result> results(workers_.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
      workers_[i].answer().copy(reinterpret_cast<char*>(&results[i]), sizeof(Result));
    }
    return results;
  }

 private:
  std::deque<ForkedWorker> workers_;
};

}  // namespace vmcost::bench
