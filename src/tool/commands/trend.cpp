#include "tool/tracking/trend.hpp"

#include <algorithm>
#include <cstring>
#include <iostream>

#include <fmt/format.h>

#include "support/output_file.hpp"
#include "support/units.hpp"
#include "text/writers.hpp"
#include "tool/commands/command.hpp"
#include "tool/results/folder.hpp"
#include "tool/tracking/trend_text.hpp"

namespace vmcost::tool {
namespace {

/// In the wrong order, a regression would read as an improvement. So the order of the arguments plays no part.
void settle_order(std::vector<Run>& runs) {
  if (!runs.back().context.time()) {
    std::cerr << "vmcost: no run has a date that can be read, so they are taken in the order of their paths\n";
  } else if (!runs.front().context.time()) {
    throw support::InputError(
        fmt::format("{}: it has no place in the series without a context.date such as 2026-01-31T12:00:00+00:00",
                    runs.front().file.string()));
  }
  std::ranges::sort(runs, [](const Run& a, const Run& b) {
    const auto order = a.context.time() <=> b.context.time();
    return std::is_eq(order) ? strverscmp(a.file.c_str(), b.file.c_str()) < 0 : std::is_lt(order);
  });
}

/// Only the date that it records can show that a damaged file is not the run to be judged.
void settle_damage(const DamagedFile& error, const Trend& trend) {
  const auto may_end = [&](const History& history) {
    return !history.retired && error.date >= history.track.runs.back()->context.time();
  };
  if (!error.date || std::ranges::any_of(trend.histories, may_end)) {
    throw support::InputError(fmt::format("{}. It may be the latest run; if it is not, remove it", error.what()));
  }
  pass_over(error);
}

class TrendCommand : public Command {
 public:
  Help help() const override {
    return {
        .name = "trend",
        .summary = "Find where a series of runs changed",
        .details = fmt::format(
            "Reads every result below DIR, orders the runs by their recorded dates, keeps allocators, machines and "
            "the arms of a matrix apart, and finds the steps and creeps of each metric of each case. For a step it "
            "names the first run at the new level, and what changed in the environment there.\n\n"
            "A level must hold for {} runs, so a spike is no change, and it takes {} runs to find one. A regression "
            "is a change for the worse that is recent and still there, and is not a return to an earlier level.",
            lasting_runs, fewest_runs),
        .examples = {{"vmcost run --out history/4f2a1c --label commit=4f2a1c", "Add a run to the series."},
                     {"vmcost trend history --fail-on-regression", "Gate on it."},
                     {"vmcost report history --out history.html", "Plot it."}}};
  }

  std::vector<Option> options() override {
    Criteria& criteria = rules_.criteria;
    return {{.name = "DIR",
             .help = "A folder of results, searched at any depth. Several folders or files count as one.",
             .take = append(paths_),
             .repeatable = true,
             .required = true},
            {"--filter", "REGEX", "Follow only the cases whose names match, or with a leading - all others.",
             [&criteria](const std::string& pattern) { criteria.filter = CaseFilter(pattern); }},
            {.name = "--metric",
             .value = "NAME[,NAME...]",
             .help = "What to follow: real_time, any counter, or all. NAME:higher says that more is better. Default: "
                     "real_time and the key counters of each case.",
             .take = [&criteria](const std::string& list) { criteria.metrics.add(list); },
             .repeatable = true},
            {"--threshold", "PERCENT",
             fmt::format("The smallest change that matters. Default: {:g}%.", criteria.threshold * 100),
             [&criteria](const std::string& text) { criteria.threshold = parse_fraction(text); }},
            {"--recent", "N",
             fmt::format("A change is recent if it showed within the last N runs. Default: {}.", rules_.recent),
             [this](const std::string& text) { take_recent(text); }},
            {"--fail-on-regression", "",
             "Exit with 1 for a regression, and with 3 if the latest run looks worse or lost a case, or if too little "
             "can be judged.",
             enable(gate_)},
            {"--json", "FILE", "Also write the changes there.", [this](const std::string& path) { json_ = path; }}};
  }

  support::ExitCode run() override {
    auto [runs, damaged] = find_runs(paths_);
    settle_order(runs);
    if (json_) {
      support::check_output("--json", *json_);
    }
    const std::vector<std::string> conversions = align_libraries(runs, runs.back());
    const Trend trend = find_trend(runs, rules_);
    for (const DamagedFile& error : damaged) {
      settle_damage(error, trend);
    }
    Document document = describe(trend);
    for (const std::string& conversion : conversions) {
      document.emplace_back(Note{conversion});
    }
    std::cout << to_terminal(document) << std::flush;
    if (json_) {
      support::replace_file(*json_, to_json(trend));
    }
    if (!gate_) {
      return support::ExitCode::done;
    }
    const GateResult gate = trend.gate();
    std::cout << gate_text(gate);
    return gate.code;
  }

 private:
  void take_recent(const std::string& text) {
    rules_.recent = support::parse_count(text);
    if (rules_.recent < lasting_runs) {
      throw support::InputError(
          fmt::format("a change takes {0} runs to show, so it must be at least {0}", lasting_runs));
    }
  }

  std::vector<std::string> paths_;
  TrendRules rules_;
  bool gate_ = false;
  std::optional<std::filesystem::path> json_;
};

}  // namespace

std::unique_ptr<Command> make_trend_command() { return std::make_unique<TrendCommand>(); }

}  // namespace vmcost::tool
