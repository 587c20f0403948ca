#include "tool/tracking/trend.hpp"

#include <iostream>
#include <utility>

#include <fmt/format.h>

#include "support/output_file.hpp"
#include "support/units.hpp"
#include "tool/commands/command.hpp"
#include "tool/results/crowding.hpp"
#include "tool/results/folder.hpp"
#include "tool/text/terminal_text.hpp"
#include "tool/tracking/trend_file.hpp"
#include "tool/tracking/trend_text.hpp"

namespace vmcost::tool {
namespace {

using support::ExitCode;

/// In the wrong order, a regression would read as an improvement.
void check_dates(const std::vector<Run>& runs) {
  if (!runs.back().context.time()) {
    std::cerr << "vmcost: no run has a date that can be read, so they are taken in the order of their paths\n";
    return;
  }
  for (const Run& run : runs) {
    if (!run.context.time()) {
      throw support::InputError(
          fmt::format("{}: it has no place in the series without a context.date such as 2026-01-31T12:00:00+00:00",
                      run.file.string()));
    }
  }
}

class TrendCommand : public Command {
 public:
  Help help() const override {
    return {
        .name = "trend",
        .summary = "Find where a series of runs changed",
        .details = fmt::format(
            "Reads every result below DIR, orders the runs by their recorded dates, keeps allocators and machines "
            "apart, and finds lasting shifts in each metric of each case. For each it names the first run at the "
            "new level, and what changed in the environment there.\n\n"
            "A level must hold for {} runs, so a spike is no change, and it takes {} runs to find one. A regression "
            "is a change for the worse that is recent and still there.",
            lasting_runs, fewest_runs),
        .examples = {{"vmcost run --out history/4f2a1c --label commit=4f2a1c", "Add a run to the series."},
                     {"vmcost trend history --fail-on-regression", "Gate on it."},
                     {"vmcost report history --out history.html", "Plot it."}}};
  }

  std::vector<Option> options() override {
    return {{.name = "DIR",
             .help = "A folder of results, searched at any depth. Several folders or files count as one series.",
             .take = append(paths_),
             .repeatable = true,
             .required = true},
            {.name = "--metric",
             .value = "NAME[,NAME...]",
             .help = "What to follow. NAME:higher says that more is better. Default: all but controls and "
                     "counts of samples.",
             .take = [this](const std::string& list) { take_metrics(list); },
             .repeatable = true},
            {"--threshold", "PERCENT",
             fmt::format("The smallest change that matters. Default: {:g}%.", rules_.threshold * 100),
             [this](const std::string& text) { rules_.threshold = parse_fraction(text); }},
            {"--recent", "N",
             fmt::format("A change is recent if it began within the last N runs. Default: {}.", rules_.recent),
             [this](const std::string& text) { take_recent(text); }},
            {"--fail-on-regression", "",
             "Exit with 1 for a regression, and with 3 if the latest run lost a case or was disturbed, or if nothing "
             "could be judged.",
             enable(gate_)},
            {"--json", "FILE", "Also write the changes there.", [this](const std::string& path) { json_ = path; }}};
  }

  ExitCode run() override {
    auto [runs, damaged] = find_runs(paths_);
    for (const DamagedFile& error : damaged) {
      if (!error.date || error.date >= runs.back().context.time()) {
        throw support::InputError(fmt::format("{}. It may be the latest run; if it is not, remove it", error.what()));
      }
      pass_over(error);
    }
    check_dates(runs);
    rules_.metrics.require_present(metrics_in(runs));
    if (json_) {
      support::check_output("--json", *json_);
    }
    for (const std::string& note : align_libraries(runs, runs.back())) {
      std::cout << paragraph(harmless(note)) << '\n';
    }
    mark_crowded({runs});
    const Trend trend = find_trend(runs, rules_);
    std::cout << trend_text(trend, rules_);
    if (json_) {
      support::replace_file(*json_, to_json(trend));
    }
    return gate_ ? trend.gate() : ExitCode::done;
  }

 private:
  void take_metrics(const std::string& list) {
    if (!std::exchange(chose_metrics_, true)) {
      rules_.metrics = {};
    }
    rules_.metrics.add(list);
  }

  void take_recent(const std::string& text) {
    rules_.recent = support::parse_count(text);
    if (rules_.recent < lasting_runs) {
      throw support::InputError(
          fmt::format("a change takes {0} runs to show, so it must be at least {0}", lasting_runs));
    }
  }

  std::vector<std::string> paths_;
  TrendRules rules_;
  bool chose_metrics_ = false;
  bool gate_ = false;
  std::optional<std::filesystem::path> json_;
};

}  // namespace

std::unique_ptr<Command> make_trend_command() { return std::make_unique<TrendCommand>(); }

}  // namespace vmcost::tool
