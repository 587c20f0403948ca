// What does one global fence cost its caller, and each thread that it interrupts?
#include <algorithm>
#include <numeric>

#include "fence/any_fence.hpp"
#include "fence/fence_peers.hpp"
#include "fence/runqueues.hpp"
#include "harness/api/question.hpp"
#include "harness/instruments/crew.hpp"
#include "harness/instruments/interrupt_meter.hpp"

namespace vmcost::bench {
namespace {

class Cost final : public Experiment {
 public:
  static Question question() {
    return {
        .name = "fence/cost",
        .summary = "What one fence costs its caller, and the threads that it reaches",
        .real_time = "one fence",
        .axes = {AnyFence::axis(), count_axis("peers", "other threads, which never fence", 0),
                 choice_axis("peer_state", "what the peers do",
                             {{"running", "they compute"}, {"sleeping", "they wait, so membarrier passes them by"}}),
                 count_axis("threads", "callers")},
        .counters =
            Counters{"p99_ns", "peer_cost_ns", "system_calls", "sound", "oversubscribed"} + InterruptMeter::counters(),
        .quick =
            {{"method=private_expedited peers=1 peer_state=running threads=1", true},
             {"method=local,private_sync_core,global_expedited,global,mprotect,signal,shared,bare_membarrier,heavy "
              "peers=1 peer_state=running threads=1"},
             {"method=private_expedited,signal peers=1 peer_state=sleeping threads=1"},
             {"method=private_expedited,shared peers=0 peer_state=running threads=2"}},
        .full = {{"method=private_expedited,global_expedited,mprotect,signal peers=0,1,3,7,15 "
                  "peer_state=running,sleeping threads=1"},
                 {"method=private_expedited,shared peers=0,1 peer_state=running threads=2,4,8,16," + up_to_all_cpus()}},
        .needs =
            [](const Case& c) {
              return Needs{.threads = saturated_sum(c.count("threads"), c.count("peers")),
                           .sample_time = std::chrono::milliseconds(c.is("method", "global") ? 30 : 2)};
            },
        .default_time = std::chrono::milliseconds(12),
    };
  }

  explicit Cost(const Case& c)
      : placement_(c.count("threads"), c.is("peer_state", "running") ? c.count("peers") : 0),
        fence_(c),
        peers_(fence_, placement_, c.count("peers"), c.is("peer_state", "running")) {
    refresh_runqueues(fence_, placement_);
  }

  void take(Sample& sample) override {
    std::vector<Nanoseconds> batches(crew_.size());
    sample.operations.resize(crew_.size() * batch_);
    const std::size_t fences = 2 * sample.operations.size();
    // A batch gives the mean, since reading the clock costs more than the cheapest fence. Single ones give the tail.
    const auto issue_fences = [&](std::size_t i) {
      const Fence::Peer enrolment(fence_);
      batches[i] = time_of([&] { fence_.repeat(batch_); });
      for (Nanoseconds& single : std::span(sample.operations).subspan(i * batch_, batch_)) {
        single = time_of([&] { fence_.repeat(1); });
      }
    };

    const InterruptMeter interrupts(placement_);
    const auto calls_before = fence_.shared_calls();
    Nanoseconds window{};
    const Nanoseconds lost = peers_.lost_during([&] { window = time_of([&] { crew_.time(issue_fences); }); });
    interrupts.record(sample, fences);

    if (peers_.are_running() && !placement_.oversubscribed()) {
      const Nanoseconds lost_anyway = peers_.lost_during([&] { std::this_thread::sleep_for(window); });
      sample.set("peer_cost_ns", std::max(lost - lost_anyway, {}) / fences);
    }
    const Nanoseconds each = std::reduce(batches.begin(), batches.end()) / sample.operations.size();
    sample.time = each;
    sample.set("system_calls", change(calls_before, fence_.shared_calls(), fences));
    sample.set("sound", !why_unsound(fence_.method()));
    sample.set("oversubscribed", placement_.oversubscribed());
    batch_ = static_cast<std::size_t>(std::clamp(std::chrono::microseconds(400) / each, 1.0, 4096.0));
  }

 private:
  Placement placement_;
  AnyFence fence_;
  /// Each caller's fences in each half of a sample. It follows from the sample before.
  std::size_t batch_ = 1;
  Crew crew_{placement_};
  FencePeers peers_;
};

const Registration<Cost> registration;

}  // namespace
}  // namespace vmcost::bench
