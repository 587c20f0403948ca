#include "tool/comparison/gate.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "schema/case_name.hpp"
#include "support/process.hpp"
#include "text/wording.hpp"
#include "text/writers.hpp"
#include "tool/comparison/criteria.hpp"

namespace vmcost::tool {
namespace {

using support::ExitCode;
using Rows = std::vector<const Comparison*>;

template <class Test>
Rows rows_where(const ComparisonSet& set, const Test& test) {
  Rows rows;
  for (const Comparison& row : set.comparisons) {
    if (test(row)) {
      rows.push_back(&row);
    }
  }
  return rows;
}

/// The first few, in an order that does not depend on the files'.
std::string named(const Rows& rows) {
  constexpr std::size_t most = 5;
  std::map<std::string_view, std::set<std::string_view>> cases;
  for (const Comparison* row : rows) {
    cases[schema::short_name(row->name)].insert(row->metric);
  }
  std::vector<std::string> items;
  for (const auto& [name, metrics] : cases) {
    if (items.size() == most) {
      items.push_back(counted(cases.size() - most, "more case"));
      break;
    }
    items.push_back(fmt::format("{} ({})", name, fmt::join(metrics, ", ")));
  }
  return listed(items);
}

std::vector<std::string> settling_lines(const ComparisonSet& set, const Rows& doubts) {
  std::map<std::vector<std::string>, std::set<std::string>> cases;
  for (const Comparison* row : doubts) {
    if (const auto retrial = set.retrials.find(row->candidate); retrial != set.retrials.end()) {
      cases[retrial->second].emplace(schema::short_name(row->name));
    }
  }
  const bool has_one_case =
      std::ranges::all_of(set.comparisons, [&](const Comparison& row) { return row.name == doubts.front()->name; });
  std::vector<std::string> lines;
  for (const auto& [arguments, names] : cases) {
    std::vector<std::string> words{"vmcost", "ab"};
    // A command is the only case of its `ab`, and takes no filter.
    if (!has_one_case || set.command != "ab") {
      words.insert(words.end(), {"--filter", CaseFilter::pattern_for(names)});
    }
    words.insert(words.end(), arguments.begin(), arguments.end());
    lines.push_back(support::shell_line(words));
  }
  return lines;
}

/// Counters that never vary must not make up for times that could not be guarded.
bool guards_little(const Rows& guarded, const Rows& noisy) {
  const auto times_in = [](const Rows& rows) {
    return std::ranges::count_if(rows, [](const Comparison* row) { return row->meaning().is_time(); });
  };
  return noisy.size() > guarded.size() || times_in(noisy) > times_in(guarded);
}

std::string passing_sentence(const Rows& guarded) {
  double bound = 1;
  for (const Comparison* row : guarded) {
    bound = std::max(bound, row->bound.value_or(1));
  }
  // Rounded up, since it is a promise.
  const double percent = std::ceil(((bound - 1) * 1000) - 1e-6) / 10;
  const std::string count = counted(guarded.size(), "guarded metric");
  return percent > 0 ? fmt::format("The gate passes: of {}, none got worse by more than {:g}%.", count, percent)
                     : fmt::format("The gate passes: of {}, none got worse at all.", count);
}

}  // namespace

GateResult apply_gate(const ComparisonSet& set) {
  const Rows lost = rows_where(
      set, [](const Comparison& row) { return row.verdict == Verdict::missing || row.verdict == Verdict::error; });
  const Rows worse = rows_where(set, [](const Comparison& row) { return row.verdict == Verdict::worse; });
  const Rows doubts = rows_where(set, [](const Comparison& row) { return row.in_doubt; });
  const Rows guarded = rows_where(set, [](const Comparison& row) { return row.guard == Guard::guarded; });
  const Rows noisy = rows_where(set, [](const Comparison& row) { return row.guard == Guard::too_noisy; });
  const Rows judged = rows_where(set, [](const Comparison& row) { return row.baseline_value && row.candidate_value; });

  GateResult gate{ExitCode::failed};
  const auto say = [&](std::string sentence) { gate.sentences.push_back(std::move(sentence)); };
  if (!noisy.empty()) {
    say(fmt::format("Not guarded, for too much noise or too few samples: {}, in {}.", counted(noisy.size(), "metric"),
                    named(noisy)));
  }
  if (!lost.empty()) {
    say(fmt::format("The gate fails: {} missing or in error, and {} worse. Not measured: {}.", lost.size(),
                    worse.size(), named(lost)));
  } else if (!worse.empty()) {
    gate.code = ExitCode::regression;
    say(fmt::format("The gate fails: {} got worse by more than {:g}%, in {}.", counted(worse.size(), "metric"),
                    100 * set.threshold, named(worse)));
  } else if (!doubts.empty()) {
    gate.commands = settling_lines(set, doubts);
    say(fmt::format("The gate cannot tell: what looks worse may be noise or drift, in {}.{}", named(doubts),
                    gate.commands.empty() ? "" : " To settle it, run:"));
  } else if (judged.empty()) {
    say("The gate cannot tell: nothing could be judged, as the sides have no case in common.");
  } else if (guarded.empty() && noisy.empty()) {
    say("The gate cannot tell: it guards nothing, as no metric both lies above its floor and has a bad direction.");
  } else if (guards_little(guarded, noisy)) {
    say("The gate cannot tell: it guards too little to pass. Measure more rounds, or on a quieter machine.");
  } else {
    gate.code = ExitCode::done;
    say(passing_sentence(guarded));
  }
  return gate;
}

Document GateResult::outcome() const {
  Document document;
  for (const std::string& sentence : sentences) {
    document.emplace_back(Note{sentence});
  }
  for (const std::string& command : commands) {
    document.emplace_back(Snippet{.code = command});
  }
  return document;
}

std::string gate_text(const GateResult& gate) { return to_terminal(gate.outcome()); }

}  // namespace vmcost::tool
