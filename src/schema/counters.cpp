#include "schema/counters.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "schema/spelling.hpp"

namespace vmcost::schema {
namespace {

using enum Direction;
using enum Role;
using enum Unit;
constexpr Unit ns = nanoseconds;

// The floors are what the rest of the process, and the kernel's batched accounting, add to a figure that should be 0.
constexpr double some_pages = 1 << 20;
constexpr double some_share = 0.05;
constexpr double some_events = 4;
/// The kernel divides CPU time into user and system time by sampling, as seldom as every 10 ms.
constexpr double one_tick = 10e6;
/// An interrupt or two, which any thread suffers.
constexpr double an_interruption = 100e3;

/// It stands for `phase_1_overhead_ratio` and those that follow.
constexpr std::string_view each_phase = "phase_N_overhead_ratio";

bool is_of_a_phase(std::string_view name) {
  const std::size_t number = each_phase.find('N');
  const std::size_t end = name.find_first_not_of("0123456789", number);
  return name.starts_with(each_phase.substr(0, number)) && end > number && end != std::string_view::npos &&
         name.substr(end) == each_phase.substr(number + 1);
}

// clang-format off
constexpr auto table = std::to_array<Counter>({
    {real_time, ns, lower, key, "the headline cost"},
    {"stall_max_ns", ns, lower, key, "the bystander's longest operation in a sample", an_interruption, Fold::median, "idle_stall_max_ns"},
    {"max_ns", ns, lower, key, "the longest single operation in a sample", an_interruption, Fold::median, "idle_max_ns"},
    {"overhead_ratio", ratio, lower, key, "resident memory gained, over the bytes that are live; lazily freed pages aside"},
    {"shared_line_ratio", ratio, lower, key, "the share of the blocks that are written on a cache line that another thread writes too", some_share},
    {"violations", count, lower, fault, "trials in which the guarantee was broken", 0, Fold::total},
    {"lost_updates", count, lower, fault, "trials that left a card clean and its store unseen", 0, Fold::total},
    {"time_to_safepoint_ns", ns, lower, key, "the longest that a safepoint took to stop every thread", an_interruption},
    {"returned_ratio", ratio, higher, key, "the drop in resident memory, over the bytes released", some_share},
    {"backed_ratio", ratio, higher, key, "the share that has pages of its own afterwards", some_share},
    {"first_write_ns", ns, lower, key, "a store to each page afterwards, by the same threads"},
    {"total_ns", ns, lower, key, "the pretouch and the first write together"},
    {"p99_ns", ns, lower, key, "99% of the operations took no longer"},
    {"peer_cost_ns", ns, lower, key, "a running peer's time lost per fence, above what it loses anyway", 100},
    {"user_ns", ns, lower, key, "CPU time in the command's own code, its children included", one_tick},
    {"system_ns", ns, lower, key, "CPU time in the kernel, the command's children included", one_tick},
    {"peak_rss_bytes", bytes, lower, key, "the most resident memory that one of the command's processes had", some_pages},
    {"mean_rss_bytes", bytes, lower, key, "the resident memory of the command's processes, averaged over time", some_pages},
    {"end_rss_bytes", bytes, lower, key, "the resident memory of the server's processes after its load", some_pages},
    {"faults", count, lower, key, "page faults of the timed step", some_events},
    {"kept_bytes", bytes, lower, key, "resident memory gained, with no block live; lazily freed pages aside", some_pages},
    {"idle_held_bytes", bytes, lower, key, "resident memory that is still held after idling", some_pages},
    {"purged_held_bytes", bytes, lower, key, "resident memory that is still held after a forced purge", some_pages},
    {"held_bytes", bytes, lower, key, "resident memory gained, right after the frees; lazily freed pages aside", some_pages},
    // A precleaner that gets faster issues more fences for each store, and so does one that batches worse.
    {"fences", count, neither, key, "the precleaner's fences, per million stores"},
    {"card_ns", ns, lower, key, "the precleaner's time for each card, fences included"},

    {"stall_worst_ns", ns, lower, detail, "the bystander's longest operation in any sample", an_interruption, Fold::maximum},
    {"stall_p99_ns", ns, lower, detail, "99% of the bystander's time went to operations no longer than this"},
    {"stall_p50_ns", ns, lower, detail, "half of the bystander's time went to operations no longer than this"},
    {"drain_ns", ns, lower, detail, "from the barrier until deferred work was done; the length of the watch"},
    {"free_ns", ns, lower, detail, "the part of a cycle spent in the free"},
    {"purge_ns", ns, lower, detail, "the forced purge"},
    {"cycle_ns", ns, lower, detail, "what the other thread took to allocate, touch and free"},
    {"moves", count, lower, detail, "the calls of realloc that returned another address"},
    {each_phase, ratio, lower, detail, "overhead_ratio at the end of phase N, for each N from 1"},
    {"lazy_free_bytes", bytes, lower, detail, "what stays resident, but the kernel may take", some_pages},
    {"idle_lazy_free_bytes", bytes, lower, detail, "what the kernel may take after idling", some_pages},
    {"purged_lazy_free_bytes", bytes, lower, detail, "what the kernel may take after a forced purge", some_pages},
    {"gained_bytes", bytes, lower, detail, "the pages of its own that the block gained by the first writes", some_pages},
    {"huge_ratio", ratio, higher, detail, "the share of the memory that lay in huge pages", some_share},
    {"first_write_faults", count, lower, detail, "page faults of the first write", some_events},
    {"tlb_shootdowns", count, lower, detail, "TLB-shootdown interrupts on the allowed CPUs, from any process", some_events},
    {"call_interrupts", count, lower, detail, "function-call interrupts on the allowed CPUs, from any process", some_events},
    {"system_calls", count, lower, detail, "for the shared fence: membarrier calls per fence"},
    {"cards_cleaned", count, higher, detail, "the cards that the precleaner cleaned and scanned, per million stores"},

    {"samples", count, neither, detail, "samples taken, the warm-up aside", 0, Fold::total},
    {"stall_samples", count, neither, detail, "the bystander's operations that were timed", 0, Fold::total},
    {trials, count, neither, detail, "races run", 0, Fold::total},
    {"control_events", count, neither, detail, "the failures that the weak control's rate predicts for as many trials", 0, Fold::total},
    {"live_bytes", bytes, neither, detail, "the blocks that stay allocated"},
    {"dirty_ratio", ratio, neither, detail, "the share of a file's mapping that was dirty when it was released"},
    {"mapper_stall_ns", ns, neither, detail, "the mapper's longest turn, with its sleep of 0.1 ms; a long one shows that it queued for the lock"},
    {"prebacked_ratio", ratio, neither, detail, "the share that was backed beforehand, as reused heap may be"},
    {"sound", count, neither, detail, "0 where the method is known not always to order other threads"},

    {"idle_stall_max_ns", ns, neither, control, "the control: the bystander's longest operation while the callers slept for as long"},
    {"idle_max_ns", ns, neither, control, "the control: the longest operation in as long a time without the work that is measured"},
    {"control_ns", ns, neither, control, "the control: real_time without the allocator's part in it"},
    {"again_ns", ns, neither, control, "the control: the same call once more"},
    {"conclusive", count, neither, control, "0 when control_events is under five, so that seeing no failure means little"},

    {"disturbed", count, neither, noise, "1 when waiting for a CPU, and not for a lock, may explain the stall"},
    {"disturbed_samples", count, neither, noise, "samples that were disturbed, set aside and taken again", 0, Fold::total},
    {"oversubscribed", count, neither, noise, "1 when threads outnumber CPUs, so that times include waiting for one", 0, Fold::maximum},
    {"runqueue_wait_ns", ns, neither, noise, "the bystander's wait for a CPU: this much of a stall may be no lock's doing"},
    {"caller_runqueue_wait_ns", ns, neither, noise, "the longest that one caller waited for a CPU"},
});
// clang-format on

}  // namespace

std::span<const Counter> counters() { return table; }

const Counter* find_counter(std::string_view name) {
  static const auto index = [] {
    std::unordered_map<std::string_view, const Counter*> all;
    for (const Counter& counter : table) {
      all.emplace(counter.name, &counter);
    }
    return all;
  }();
  const auto found = index.find(is_of_a_phase(name) ? each_phase : name);
  return found == index.end() ? nullptr : found->second;
}

Counter meaning_of(std::string_view name, Origin origin) {
  if (const Counter* declared = origin == Origin::vmcost || name == real_time ? find_counter(name) : nullptr) {
    Counter meaning = *declared;
    meaning.name = declared->name == each_phase ? name : declared->name;
    return meaning;
  }
  return spelled_meaning(name);
}

std::vector<std::string> key_counters(const std::vector<std::string>& present) {
  std::vector<std::string> shown;
  for (const Counter& counter : table) {
    if ((counter.is_key() || counter.role == control) && counter.name != real_time && shown.size() < 2 &&
        std::ranges::find(present, counter.name) != present.end()) {
      shown.emplace_back(counter.name);
    }
  }
  return shown;
}

double folded(std::vector<double> values, Fold fold) {
  if (fold == Fold::total) {
    return std::accumulate(values.begin(), values.end(), 0.0);
  }
  std::ranges::sort(values);
  return fold == Fold::maximum ? values.back()
                               : std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

}  // namespace vmcost::schema
