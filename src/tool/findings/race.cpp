#include "tool/findings/race.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "text/wording.hpp"
#include "tool/results/conditions.hpp"

namespace vmcost::tool {
namespace {

using Outcome = Tally::Outcome;

/// Seeing no fault means something only if a control shows that one could have been caught. A method that is known not
/// to work on this machine can still pass by luck.
Outcome outcome_of(const Row& row, std::string_view faults) {
  if (row.value(faults) > 0) {
    return row.name.is_control() ? Outcome::control_failed : Outcome::broken;
  }
  if (row.name.is_control() || holds(schema::unsound, *row.entry)) {
    return Outcome::lucky;
  }
  const bool is_open = row.entry->status != Status::measured || test(schema::inconclusive, *row.entry).value_or(true);
  return is_open ? Outcome::too_few_trials : Outcome::passed;
}

}  // namespace

std::vector<Tally> tallies_of(const Race& race, const Rows& rows) {
  std::vector<Tally> tallies;
  for (const Row& row : rows) {
    if (row.name.question != race.question || !row.has(schema::trials) || !row.has(race.faults)) {
      continue;
    }
    const Outcome outcome = outcome_of(row, race.faults);
    auto tally = std::ranges::find(tallies, row.axis(race.axis), &Tally::variant);
    if (tally == tallies.end()) {
      tally = tallies.insert(tally, {.variant = row.axis(race.axis), .outcome = outcome});
    }
    tally->trials += row.value(schema::trials);
    tally->faults += row.value(race.faults);
    // The outcomes are listed so that each outweighs those after it.
    tally->outcome = std::min(tally->outcome, outcome);
  }
  return tallies;
}

std::vector<std::string> variants_with(const std::vector<Tally>& tallies, Outcome outcome) {
  std::vector<std::string> variants;
  for (const Tally& tally : tallies) {
    if (tally.outcome == outcome) {
      variants.push_back(tally.variant);
    }
  }
  return variants;
}

std::string faults_in_words(const Race& race, const std::vector<Tally>& tallies) {
  const auto with = [&](Outcome outcome) {
    const std::vector<std::string> variants = variants_with(tallies, outcome);
    return variants.empty() ? "" : fmt::format("with {}{}", race.kind, listed(variants));
  };
  if (const std::string broken = with(Outcome::broken); !broken.empty()) {
    return broken + ", which should have prevented that";
  }
  const std::string failed = with(Outcome::control_failed);
  const std::string passed = with(Outcome::passed);
  if (failed.empty()) {
    return passed.empty() ? "in no trial, but these trials prove nothing" : "in no trial " + passed;
  }
  return failed + (passed.empty() ? "" : ", but in no trial " + passed);
}

Table tally_table(const Race& race, const std::vector<Tally>& tallies) {
  constexpr std::array words{"FAILED", "failed, as a control should", "passed", "too few trials to tell",
                             "not caught, but known to be unsound"};
  Table table{.columns = {{std::string(race.axis)},
                          {std::string(race.faults), Align::right},
                          {std::string(schema::trials), Align::right},
                          {"outcome"}}};
  for (const auto& [variant, trials, faults, outcome] : tallies) {
    table.rows.push_back({variant, readable(schema::Unit::count, faults), readable(schema::Unit::count, trials),
                          words.at(static_cast<std::size_t>(outcome))});
  }
  return table;
}

}  // namespace vmcost::tool
