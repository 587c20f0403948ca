// Whether a release freezes a runtime's other threads, and whether suspension must wait for a critical region.
#include <algorithm>

#include <fmt/format.h>

#include "tool/findings/race.hpp"
#include "tool/findings/stall.hpp"
#include "tool/findings/topics.hpp"
#include "tool/results/metric.hpp"

namespace vmcost::tool {

std::optional<Finding> freeze_finding(const Rows& rows) {
  const Rows watched = select_timed(rows, "handshake/freeze", {}, {stall_max, idle_stall_max});
  Rows frozen = select(watched, "handshake/freeze", {{"release_state", "managed"}, {"strategy", "direct"}});
  std::erase_if(frozen, std::not_fn(is_blocked));
  const auto variants_of = [&](const Row& row) { return siblings(watched, row, {"release_state", "strategy"}); };
  const Row* worst = best_row(
      frozen, [&](const Row& row) { return std::vector{preferring(variants_of(row).size() > 1), row.amount("size")}; });
  if (worst == nullptr) {
    return std::nullopt;
  }

  Finding finding{.topic = "Safepoints",
                  .headline = fmt::format("Releasing {} while safepoints wait for it freezes other threads for {}.",
                                          released_amount(*worst), readable(stall_max, worst->value(stall_max))),
                  .details = {fmt::format("managed, direct, under {}: stall {}; idle control {}.", worst->source->name,
                                          worst->figure(stall_max), worst->figure(idle_stall_max))},
                  .figure = "any-case"};
  const Rows variants = variants_of(*worst);
  for (const Row& row : variants) {
    if (row.entry == worst->entry) {
      continue;
    }
    const auto gain = excess(*worst, row, stall_max);
    finding.details.push_back(fmt::format("{}, {}: stall {}, {}.", row.axis("release_state"), row.axis("strategy"),
                                          readable(stall_max, row.value(stall_max)),
                                          gain ? gain->text("smaller") : "not clearly smaller"));
    if (gain && gain->value >= telling_factor && row.axis("release_state") == "native" &&
        row.axis("strategy") == "direct") {
      finding.advice = "Release memory inside:";
      finding.code = "vmcost::StateScope native(thread, vmcost::ThreadState::native);";
    }
  }
  cite(finding, variants);
  return finding;
}

std::optional<Finding> suspend_finding(const Rows& rows) {
  const Rows trials = select(rows, "handshake/suspend", {}, {"trials", "violations"});
  const std::vector<Tally> tallies = tallies_of(trials, "critical", "violations");
  const Tally* ignored = find_tally(tallies, "ignored");
  const Tally* deferred = find_tally(tallies, "deferred");
  const bool control_failed = ignored != nullptr && ignored->faults > 0;
  if (deferred == nullptr || deferred->is_open() || (deferred->is_clean() && !control_failed)) {
    return std::nullopt;
  }

  Finding finding{.topic = "Suspension", .figure = "any-case"};
  if (ignored != nullptr) {
    finding.details.push_back(fmt::format("Changes seen with critical regions ignored: {}.", ignored->text()));
  }
  finding.details.push_back(fmt::format("With suspension deferred: {}.", deferred->text()));
  cite(finding, trials);
  if (deferred->faults > 0) {
    finding.headline = "A suspended thread changed memory here although suspension was deferred.";
    return finding;
  }
  finding.headline = "A suspended thread can still change memory, unless suspension waits for its critical region.";
  const Rows waits = select_timed(trials, "handshake/suspend", {{"critical", "deferred"}});
  if (const Row* longest = best_row(waits, [](const Row& row) { return std::vector{row.value(real_time)}; })) {
    finding.details.push_back(fmt::format("The price: suspending takes {} where regions last {}.",
                                          longest->figure(real_time), longest->axis("hold")));
  }
  finding.advice = "Use raw pointers into managed memory only inside:";
  finding.code = "vmcost::CriticalRegion region(thread);";
  return finding;
}

}  // namespace vmcost::tool
