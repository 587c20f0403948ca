// Threads free large blocks at a barrier while safepoints are requested. A safepoint stops the ticker at once, and then
// waits for every managed thread. So does the ticker, which touches no memory, freeze for the whole free?
#include <algorithm>
#include <thread>

#include "harness/api/question.hpp"
#include "harness/instruments/blocks.hpp"
#include "harness/instruments/memory_axes.hpp"
#include "harness/instruments/page_rule.hpp"
#include "harness/instruments/stall_watch.hpp"
#include "vmcost/sync/thread_group.hpp"

namespace vmcost::bench {
namespace {

class Freeze final : public Experiment {
 public:
  static Question question() {
    return {
        .name = "handshake/freeze",
        .position = 3,
        .summary = "How a safepoint turns one thread's free into a pause for every thread",
        .real_time = "from the barrier to the last caller's return",
        .axes = {choice_axis("release_state", "the callers' state while they release",
                             {{"managed", "safepoints wait for them"}, {"native", "safepoints do not"}}),
                 source_axis(), strategy_axis(), size_axis("size", "each caller's block"),
                 count_axis("threads", "callers")},
        .counters = StallWatch::counters() + Counters{"time_to_safepoint_ns", "returned_ratio"},
        .quick = {{"release_state=managed,native source=heap strategy=direct size=32MiB threads=1"},
                  {"release_state=managed source=heap strategy=deferred size=32MiB threads=1"}},
        .full = {{"release_state=managed,native source=heap,mmap strategy=direct,purge_first,deferred "
                  "size=256MiB,1GiB threads=1"},
                 {"release_state=managed,native source=heap strategy=direct,deferred size=256MiB threads=2,4," +
                  up_to_all_cpus()}},
        .needs = Blocks::needs,
        .default_time = std::chrono::milliseconds(100),
    };
  }

  explicit Freeze(const Case& c)
      : placement_(c.count("threads"), 1), state_(c.choice<ThreadState>("release_state")), blocks_(c) {}

  void take(Sample& sample) override {
    blocks_.fill(crew_, pages_, sample);

    time_to_safepoint_ = Nanoseconds();
    watch_.watch(sample, crew_, [&](std::size_t i) { release(i); }, [&] { blocks_.drain(); });
    if (time_to_safepoint_ > Nanoseconds()) {
      sample.set("time_to_safepoint_ns", time_to_safepoint_);
    }

    blocks_.account(sample);
    watch_.idle(sample);
    sample.trace.reset();
  }

 private:
  /// The calling thread's attachment, which is native between steps. The threads end with the experiment.
  AttachedThread& self() {
    thread_local AttachedThread thread(group_, ThreadState::native);
    return thread;
  }

  void release(std::size_t caller) {
    const StateScope running(self(), ThreadState::managed);
    const StateScope releasing(self(), state_);
    blocks_.release(caller);
  }

  void tick() {
    const StateScope running(self(), ThreadState::managed);
    self().poll();
  }

  void request_safepoint() {
    std::this_thread::sleep_for(std::chrono::microseconds(250));
    const TimePoint asked = Clock::now();
    group_.safepoint(
        [&](auto) { time_to_safepoint_ = std::max<Nanoseconds>(time_to_safepoint_, Clock::now() - asked); });
  }

  Placement placement_;
  ThreadState state_;
  ThreadGroup group_;
  Nanoseconds time_to_safepoint_{};
  PageRule pages_{Pages::small};
  Blocks blocks_;
  Crew crew_{placement_};
  // The requester shares the ticker's CPU. On a caller's, it could be kept waiting in the middle of a safepoint.
  StallWatch watch_{placement_, {.operation = [this] { tick(); }, .companion = [this] { request_safepoint(); }}};
};

const Registration<Freeze> registration;

}  // namespace
}  // namespace vmcost::bench
