// What the trials of a race show. The allocator plays no part in them, so all runs' trials count together.
#pragma once

#include <string>
#include <vector>

#include "tool/findings/topic.hpp"

namespace vmcost::tool {

/// One variant of a race, such as one fence method.
struct Tally {
  enum class Outcome { broken, control_failed, passed, too_few_trials, lucky };

  std::string variant;
  double trials = 0;
  double faults = 0;
  Outcome outcome = Outcome::too_few_trials;
};

/// A fault counts even if its case failed later.
std::vector<Tally> tallies_of(const Race& race, const Rows& rows);

/// Those of the variants that had this outcome.
std::vector<std::string> variants_with(const std::vector<Tally>& tallies, Tally::Outcome outcome);

/// Where faults happened, as "with local, and never with signal".
std::string faults_in_words(const Race& race, const std::vector<Tally>& tallies);

Table tally_table(const Race& race, const std::vector<Tally>& tallies);

}  // namespace vmcost::tool
