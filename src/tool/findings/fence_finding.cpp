// Which fences are sound here, and what they cost.
#include <algorithm>

#include <fmt/format.h>

#include "tool/findings/factor.hpp"
#include "tool/findings/race.hpp"
#include "tool/findings/topics.hpp"
#include "tool/results/metric.hpp"
#include "tool/views/wording.hpp"

namespace vmcost::tool {
namespace {

/// The heavy side of vmcost::AsymmetricFence.
constexpr std::string_view usual_method = "private_expedited";

/// Without a running peer a global fence interrupts nobody, and its time says nothing. Cheapest first.
Rows costs_with_running_peers(const Rows& rows) {
  Rows costs = select_timed(rows, "fence/cost", {{"peer_state", "running"}});
  std::erase_if(costs, [](const Row& row) { return row.amount("peers") == 0; });
  const Row* lead = best_row(costs, [&](const Row& row) {
    return std::vector{static_cast<double>(siblings(costs, row, {"method"}).size()), -row.amount("threads")};
  });
  Rows methods = lead ? siblings(costs, *lead, {"method"}) : Rows();
  std::ranges::sort(methods, {}, [](const Row& row) { return row.value(real_time); });
  return methods;
}

std::string describe_costs(const Rows& costs) {
  std::vector<std::string> parts;
  for (const Row& row : costs) {
    parts.push_back(fmt::format("{} {}", row.axis("method"), row.figure(real_time)));
  }
  return fmt::format("One fence, with {}: {}.",
                     counted(static_cast<std::size_t>(costs.front().amount("peers")), "running peer"), listed(parts));
}

std::string headline(const std::vector<Tally>& tallies, const Rows& costs) {
  std::vector<std::string> broken;
  for (const Tally& tally : tallies) {
    if (tally.faults > 0 && tally.variant != "none" && tally.variant != "local") {
      broken.push_back(tally.variant);
    }
  }
  if (!broken.empty()) {
    return fmt::format("{} failed to order another thread's memory here.", listed(broken));
  }
  const Tally* usual = find_tally(tallies, usual_method);
  const Row* cost = find_row(costs, "method", usual_method);
  if (usual != nullptr && usual->is_clean()) {
    return fmt::format("membarrier ordered the other thread in every trial{}.",
                       cost ? fmt::format(", at {} a fence", readable(real_time, cost->value(real_time))) : "");
  }
  if (std::ranges::any_of(tallies, &Tally::is_clean)) {
    return "Some fences ordered the other thread in every trial.";
  }
  return tallies.empty() ? "Fences were timed, but whether they are sound here was not tested."
                         : "These trials show no fence to be sound here.";
}

}  // namespace

std::optional<Finding> fence_finding(const Rows& rows) {
  const Rows trials = select(rows, "fence/litmus", {}, {"trials", "violations"});
  const Rows costs = costs_with_running_peers(rows);
  if (trials.empty() && costs.empty()) {
    return std::nullopt;
  }
  const std::vector<Tally> tallies = tallies_of(trials, "method", "violations");
  Finding finding{.topic = "Fences",
                  .headline = headline(tallies, costs),
                  .details = describe_tallies(tallies, "ordering violations"),
                  .figure = costs.empty() ? "any-case" : "fence-cost"};
  if (!costs.empty()) {
    finding.details.push_back(describe_costs(costs));
  }
  if (const Tally* tally = find_tally(tallies, "mprotect"); tally != nullptr && tally->is_clean()) {
    finding.details.emplace_back("mprotect passed, but relies on interrupts that the kernel does not promise.");
  }
  if (const Tally* usual = find_tally(tallies, usual_method); usual != nullptr && usual->is_clean()) {
    finding.advice = "For private_expedited, call light() on the hot path and heavy() on the rare one of:";
    finding.code = "vmcost::AsymmetricFence fence;";
  }
  cite(finding, trials);
  cite(finding, costs);
  return finding;
}

}  // namespace vmcost::tool
