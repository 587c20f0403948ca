#include "fence/duel.hpp"

#include <optional>
#include <utility>

#include "fence/runqueues.hpp"

namespace vmcost::bench {
namespace {

// The window is tens of nanoseconds wide, and where it lies depends on the machine. So in each round both sides wait a
// different time, of up to this many steps of about a cycle.
constexpr std::uint64_t longest_light_delay = 127;
constexpr std::uint64_t longest_heavy_delay = 1021;

void delay(std::uint64_t steps) {
  for (; steps > 0; --steps) {
    asm volatile("" : "+r"(steps));
  }
}

}  // namespace

Duel::Duel(std::string failures, std::unique_ptr<Contest> subject, std::unique_ptr<Contest> control)
    : failures_(std::move(failures)),
      subject_(std::move(subject)),
      control_(std::move(control)),
      light_thread_(
          1, [this](std::size_t) { return placement_.watcher_cpu(0); },
          [this](Peers& peers, std::size_t) { answer(peers); }) {
  if (const Fence* fence = subject_->fence()) {
    refresh_runqueues(*fence, placement_);
  }
}

void Duel::take(Sample& sample) {
  using namespace std::chrono_literals;
  Score score;
  const Nanoseconds elapsed = time_of([&] { score = run(*subject_, 2ms); });
  sample.time = elapsed / score.trials;
  record_race(sample, failures_, score, control_ ? run(*control_, 400us) : score);
}

Score Duel::run(Contest& contest, Clock::duration length) {
  current_ = &contest;
  Score score;
  const TimePoint end = Clock::now() + length;
  do {
    const std::uint64_t round = finished_.load(std::memory_order_relaxed) + 1;
    contest.prepare();
    for (Word& word : ballast_) {
      word.store(0, std::memory_order_relaxed);
    }
    started_.store(round, std::memory_order_release);
    delay(round * 389 % longest_heavy_delay);
    contest.heavy_side(round);
    while (finished_.load(std::memory_order_acquire) != round) {
    }
    ++score.trials;
    score.failures += contest.failed(round) ? 1U : 0U;
  } while (Clock::now() < end);
  return score;
}

void Duel::answer(Peers& peers) {
  std::optional<Fence::Peer> enrolment;
  if (Fence* fence = subject_->fence()) {
    enrolment.emplace(*fence);
  }
  peers.ready();
  for (std::uint64_t round = 1; peers.on_duty();) {
    if (started_.load(std::memory_order_acquire) == round) {
      Contest& contest = *current_;
      contest.warm_light_side();
      std::atomic_thread_fence(std::memory_order_seq_cst);  // Waits for it.
      delay(round % longest_light_delay);
      for (Word& word : ballast_) {
        word.store(round, std::memory_order_relaxed);
      }
      contest.light_side(round);
      finished_.store(round++, std::memory_order_release);
    }
  }
}

}  // namespace vmcost::bench
