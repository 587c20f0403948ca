// How long does it take to reach one thread, to reach all, or to stop the world?
#include "handshake/urcu.hpp"
#include "harness/api/question.hpp"
#include "harness/instruments/peers.hpp"
#include "harness/instruments/placement.hpp"
#include "vmcost/sync/thread_group.hpp"

namespace vmcost::bench {
namespace {

std::size_t running_threads(const Case& c) { return c.is("state", "blocked") ? 0 : c.count("threads"); }

class Latency final : public Experiment {
 public:
  static Question question() {
    return {
        .name = "handshake/latency",
        .position = 1,
        .summary = "How long a handshake or a safepoint takes, by the number of threads and their state",
        .real_time = "the median request with an empty operation, from call to return",
        .axes = {choice_axis(
                     "request", "what is asked",
                     {{"one", "a handshake with one of the threads"},
                      {"all", "a handshake with each"},
                      {"safepoint", "all are stopped together, and released"},
                      {"urcu_synchronize", "a baseline: liburcu memb's synchronize_rcu, with readers that loop"}}),
                 enum_axis<ThreadState>("state", "that of the threads"), count_axis("threads", "besides the requester"),
                 enum_axis<FenceMode>("fences", "who fences")},
        .counters = {"p99_ns", "oversubscribed"},
        .quick = {{"request=one,safepoint state=managed,native,blocked threads=1"},
                  {"request=urcu_synchronize state=managed threads=1"},
                  {"request=all,safepoint state=blocked threads=16"}},
        .full = {{"request=one,all,safepoint,urcu_synchronize state=managed,native,blocked threads=1,3,7,15"},
                 {"request=all,safepoint state=managed,native threads=" + up_to_all_cpus()},
                 {"request=all,safepoint state=blocked threads=64,256"},
                 {"request=one,safepoint state=managed,native threads=1 fences=symmetric"}},
        .needs =
            [](const Case& c) {
              if (c.is("request", "urcu_synchronize") && !(c.is("state", "managed") && c.is("fences", "asymmetric"))) {
                throw std::invalid_argument("liburcu is measured only with running readers and membarrier");
              }
              return Needs{.threads = c.count("threads")};
            },
        .default_time = std::chrono::milliseconds(10),
    };
  }

  explicit Latency(const Case& c)
      : placement_(1, running_threads(c)),
        request_(c.text("request")),
        state_(c.choice<ThreadState>("state")),
        group_(AsymmetricFence(c.choice<FenceMode>("fences"))),
        laps_(running_threads(c)),
        peers_(
            c.count("threads"), [&](std::size_t i) { return placement_.watcher_cpu(i); },
            [this](Peers& peers, std::size_t i) { request_ == "urcu_synchronize" ? read(peers, i) : work(peers, i); }) {
  }

  void take(Sample& sample) override {
    const std::function<void()> request = make_request();
    std::vector<Nanoseconds> times;
    const TimePoint end = Clock::now() + std::chrono::milliseconds(1);
    do {
      await_a_lap_of_each();
      times.push_back(time_of(request));
    } while (Clock::now() < end);
    sample.time = quantile(times, 0.5);
    sample.operations = std::move(times);
    sample.set("oversubscribed", placement_.oversubscribed());
  }

 private:
  struct alignas(128) Laps : std::atomic<std::uint64_t> {};

  std::function<void()> make_request() {
    if (request_ == "one") {
      return [this, target = group_.threads().front()] { group_.handshake(target, [](auto&) {}); };
    }
    if (request_ == "all") {
      return [this] { group_.handshake_all([](auto&) {}); };
    }
    if (request_ == "safepoint") {
      return [this] { group_.safepoint([](auto) {}); };
    }
    return UrcuReader::synchronize;
  }

  void work(Peers& peers, std::size_t i) {
    AttachedThread self(group_, state_);
    peers.ready();
    state_ == ThreadState::blocked ? peers.sleep_until_dismissed() : run_laps(peers, i, [&] { self.poll(); });
  }

  void read(Peers& peers, std::size_t i) {
    const UrcuReader reader;
    peers.ready();
    run_laps(peers, i, [] { UrcuReader::lock_and_unlock(); });
  }

  template <class Step>
  void run_laps(const Peers& peers, std::size_t i, Step step) {
    for (std::uint64_t lap = 1; peers.on_duty(); ++lap) {
      step();
      laps_[i].store(lap, std::memory_order_relaxed);
    }
  }

  /// Or a safepoint would find the threads still parked from the one before.
  void await_a_lap_of_each() const {
    const std::vector<std::uint64_t> before(laps_.begin(), laps_.end());
    for (std::size_t i = 0; i < laps_.size(); ++i) {
      while (laps_[i] == before[i]) {
        std::this_thread::yield();
      }
    }
  }

  Placement placement_;
  std::string request_;
  ThreadState state_;
  ThreadGroup group_;
  std::vector<Laps> laps_;
  Peers peers_;
};

const Registration<Latency> registration;

}  // namespace
}  // namespace vmcost::bench
