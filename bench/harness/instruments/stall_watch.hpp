#pragma once

#include <deque>
#include <functional>
#include <string>

#include "harness/api/sample.hpp"
#include "harness/instruments/bystander.hpp"
#include "harness/instruments/bystander_work.hpp"
#include "harness/instruments/crew.hpp"

namespace vmcost::bench {

/// Measures what a crew's step costs a bystander, and what the same length of doing nothing costs it.
class StallWatch {
 public:
  /// Without an operation there is no bystander, and the stall counters are absent.
  StallWatch(const Placement& placement, BystanderWork work);
  StallWatch(const Placement& placement, std::function<void()> operation)
      : StallWatch(placement, BystanderWork{std::move(operation)}) {}

  /// Times the crew's step, and watches from the barrier until `drain`, run by the last caller, has returned and a
  /// preloaded release has nothing left to do. Sets the sample's time and all of counters() but the control's.
  Lap watch(Sample& sample, Crew& crew, const Crew::Step& step, const std::function<void()>& drain = {});

  /// The control: watches for as long again while the callers sleep. Sets `idle_stall_max_ns` and the trace.
  void idle(Sample& sample);

  /// Null if there is none.
  Bystander* bystander() { return watchers_.empty() ? nullptr : &watchers_.front(); }

  /// A question with the `mapper` axis adds `mapper_stall_ns`.
  static Counters counters();

 private:
  /// What a companion took of the bystander's CPU is part of the experiment, and does not count as lost.
  Watch bystanders_watch() const;
  /// Keeps the watchers awake for `meanwhile`, which must open and close their windows.
  void awake_for(const std::function<void()>& meanwhile);
  void open(TimePoint time);
  void close(TimePoint time);

  const Placement& placement_;
  /// The bystander, and then its companion.
  std::deque<Bystander> watchers_;
  std::function<void()> tidy_;
  std::string companion_counter_;
  Gaps gaps_;
  Clock::duration stepped_{};
  Clock::duration drained_{};
};

}  // namespace vmcost::bench
