#include "harness/instruments/stall_watch.hpp"

#include <algorithm>
#include <thread>

#include "harness/instruments/disturbance.hpp"
#include "harness/instruments/interrupt_meter.hpp"
#include "preload/release/control.hpp"

namespace vmcost::bench {

StallWatch::StallWatch(const Placement& placement, BystanderWork work)
    : placement_(placement), tidy_(std::move(work.tidy)), companion_counter_(std::move(work.companion_counter)) {
  if (work.companion && placement.watcher_cpu(0) == placement.watcher_cpu(1)) {
    // A companion that wakes could otherwise wait for the end of the bystander's slice, and miss the step.
    work.operation = [operation = std::move(work.operation)] {
      operation();
      std::this_thread::yield();
    };
  }
  for (std::function<void()>* operation : {&work.operation, &work.companion}) {
    if (*operation) {
      watchers_.emplace_back(placement.watcher_cpu(watchers_.size()), std::move(*operation));
    }
  }
}

Lap StallWatch::watch(Sample& sample, Crew& crew, const Crew::Step& step, const std::function<void()>& drain) {
  const InterruptMeter interrupts(placement_);
  const Nanoseconds ran_before = detail::process_cpu_time();
  std::optional<std::uint64_t> runqueue_before;
  Lap lap;
  TimePoint drained;
  const auto drain_and_close = [&] {
    if (drain) {
      drain();
    }
    preload::drain();
    close(drained = Clock::now());
  };
  awake_for([&] {
    runqueue_before = watchers_.empty() ? std::nullopt : watchers_.front().runqueue_wait();
    lap = crew.time(step, {[this](TimePoint start) { open(start); }, drain_and_close});
  });
  const Nanoseconds ran = detail::process_cpu_time() - ran_before;
  interrupts.record(sample);
  sample.time = stepped_ = lap.end - lap.start;
  drained_ = drained - lap.start;
  sample.set("drain_ns", drained_);
  sample.set("caller_runqueue_wait_ns", lap.runqueue_wait);
  sample.set("oversubscribed", placement_.oversubscribed());
  if (watchers_.empty()) {
    return lap;
  }

  const Watch seen = bystanders_watch();
  gaps_ = seen.gaps;
  sample.set("stall_max_ns", gaps_.longest());
  sample.set("stall_worst_ns", gaps_.longest());
  sample.set("stall_p99_ns", gaps_.percentile(0.99));
  sample.set("stall_p50_ns", gaps_.percentile(0.5));
  sample.set("stall_samples", gaps_.count());
  sample.set("runqueue_wait_ns", change(runqueue_before, watchers_.front().runqueue_wait()));
  if (!companion_counter_.empty()) {
    sample.set(companion_counter_, watchers_.back().seen().longest_with_cpu);
  }
  // A caller's CPU may go to other threads of this process, such as the one that does deferred work. That is the step's
  // own doing. What a caller lost beyond all that they ran went to another process, and stretched the step.
  Nanoseconds helpers_ran = ran - lap.use.ran;
  std::ranges::for_each(watchers_, [&](const Bystander& watcher) { helpers_ran -= watcher.seen().use.ran; });
  sample.set("disturbed", lost_its_cpu(seen, drained_) || matters(lap.use.lost - helpers_ran, drained_));
  return lap;
}

void StallWatch::idle(Sample& sample) {
  if (watchers_.empty() || sample.is_warm_up) {
    return;
  }
  awake_for([this] {
    // This leaves the bystander time to warm up, and this thread time to fall asleep, as before a real step.
    const TimePoint start = Clock::now() + std::chrono::microseconds(100);
    open(start);
    close(start + drained_);
  });
  const Watch seen = bystanders_watch();
  const Gaps& idle = seen.gaps;
  sample.set("idle_stall_max_ns", idle.longest());
  if (matters(seen.use.lost, drained_)) {
    sample.set("disturbed", true);
  }

  const auto width = std::max(gaps_.bin_width(), idle.bin_width());
  Trace trace{.release_ns = stepped_.count(),
              .drain_ns = drained_.count(),
              .latency_ns = gaps_.timeline(width, drained_),
              .idle_latency_ns = idle.timeline(width, drained_)};
  trace.span_ns = width.count() * std::ssize(trace.latency_ns);
  sample.trace = std::move(trace);
}

Counters StallWatch::counters() {
  return Counters{"stall_max_ns",
                  "stall_worst_ns",
                  "stall_p99_ns",
                  "stall_p50_ns",
                  "stall_samples",
                  "idle_stall_max_ns",
                  "drain_ns",
                  "disturbed",
                  "disturbed_samples",
                  "runqueue_wait_ns",
                  "caller_runqueue_wait_ns",
                  "oversubscribed"} +
         InterruptMeter::counters();
}

Watch StallWatch::bystanders_watch() const {
  Watch watch = watchers_.front().seen();
  if (watchers_.size() > 1 && placement_.watcher_cpu(0) == placement_.watcher_cpu(1)) {
    watch.use.lost -= watchers_.back().seen().use.ran;
  }
  return watch;
}

void StallWatch::awake_for(const std::function<void()>& meanwhile) {
  try {
    // The companion first, which would otherwise start behind a bystander that is already spinning on its CPU.
    std::ranges::for_each(watchers_.rbegin(), watchers_.rend(), &Bystander::wake);
    meanwhile();
    std::ranges::for_each(watchers_, &Bystander::finish);
  } catch (...) {
    std::ranges::for_each(watchers_, &Bystander::abandon);
    throw;
  }
  if (tidy_) {
    tidy_();
  }
}

void StallWatch::open(TimePoint time) {
  std::ranges::for_each(watchers_, [=](Bystander& watcher) { watcher.open(time); });
}

void StallWatch::close(TimePoint time) {
  std::ranges::for_each(watchers_, [=](Bystander& watcher) { watcher.close(time); });
}

}  // namespace vmcost::bench
