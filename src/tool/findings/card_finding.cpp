// Which write barrier loses no update, and what it costs a store.
#include <algorithm>

#include <fmt/format.h>

#include "tool/findings/factor.hpp"
#include "tool/findings/race.hpp"
#include "tool/findings/topics.hpp"

namespace vmcost::tool {

std::optional<Finding> card_finding(const Rows& rows) {
  const Rows trials = select(rows, "fence/card_race", {}, {"trials", "lost_updates"});
  const Rows marks = select_timed(rows, "fence/card_mark");
  const Rows globals = select(marks, "fence/card_mark", {{"barrier", "conditional_global"}});
  const Row* global = best_row(globals, [&](const Row& row) {
    return std::vector{static_cast<double>(siblings(marks, row, {"barrier"}).size()), row.amount("batch")};
  });
  const Rows barriers = global ? siblings(marks, *global, {"barrier"}) : Rows();
  const Row* storeload = find_row(barriers, "barrier", "conditional_storeload");
  if (trials.empty() && storeload == nullptr) {
    return std::nullopt;
  }

  const std::vector<Tally> tallies = tallies_of(trials, "barrier", "lost_updates");
  Finding finding{.topic = "Card marking", .details = describe_tallies(tallies, "lost updates"), .figure = "any-case"};
  cite(finding, trials);
  std::optional<Factor> gain;
  if (global != nullptr && storeload != nullptr) {
    gain = excess(*storeload, *global, real_time);
    finding.details.push_back(fmt::format(
        "A store takes {} with conditional_storeload. With conditional_global, at {} cards a fence, it takes {}{}.",
        storeload->figure(real_time), global->axis("batch"), global->figure(real_time),
        time_beside(*global, *storeload, real_time)));
    cite(finding, barriers);
  }

  const Tally* tested = find_tally(tallies, "conditional_global");
  const Tally* control = find_tally(tallies, "conditional_unfenced");
  const auto is_broken = [&](const Tally& tally) { return tally.faults > 0 && &tally != control; };
  if (std::ranges::any_of(tallies, is_broken)) {
    finding.headline = "A write barrier that should be safe lost updates here.";
  } else if (gain && tested != nullptr && tested->is_clean()) {
    finding.headline = "A global fence in the collector makes card marks cheaper, and lost no update.";
    finding.advice = "Mark cards with:";
    finding.code = "vmcost::CardTable<vmcost::WriteBarrier::conditional_global> cards(heap);";
  } else if (control != nullptr && control->faults > 0) {
    finding.headline = "A conditional card mark without a fence loses updates here.";
  } else if (std::ranges::any_of(tallies, &Tally::is_clean)) {
    finding.headline = "The fenced write barriers that these trials can judge lost no update.";
  } else {
    finding.headline = "These results do not show which write barriers are safe here.";
  }
  return finding;
}

}  // namespace vmcost::tool
