#include "tool/commands/command_options.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "os/words.hpp"
#include "schema/command.hpp"
#include "support/output_file.hpp"

namespace vmcost::tool {
namespace {

/// Refuses blank text, as an unset variable gives, and keeps the output from replacing a file that the text names.
auto shell_text(std::function<void(const std::string&)> take) {
  return [take = std::move(take)](const std::string& text) {
    const auto words = detail::fields(text, " \t\n'\";|&<>()");
    if (text.find_first_not_of(" \t\n") == std::string::npos) {
      throw support::InputError("the text is empty");
    }
    support::protect_arguments({words.begin(), words.end()});
    take(text);
  };
}

}  // namespace

std::vector<Option> command_options(SideChoice& choice) {
  const auto add_figure = [&figures = choice.job->figures](const std::string& text) {
    const std::string& name = figures.emplace_back(text).name;
    if (std::ranges::count(figures, name, &PrintedFigure::name) > 1) {
      throw support::InputError(fmt::format("the name '{}' is given twice", name));
    }
  };
  return {
      {.name = "--command",
       .value = "TEXT",
       .help = "A side that /bin/sh runs. Repeat it to compare builds, flags or variables.",
       .take = shell_text(append(choice.commands)),
       .repeatable = true},
      {.name = "--name",
       .value = "LABEL",
       .help = "The label of each --command, in the same order.",
       .take = append(choice.names),
       .repeatable = true},
      {.name = "--figure",
       .value = "NAME:lower|higher=REGEX",
       .help = "A metric that the program prints: the first group of the last match, with any unit of time or size. "
               "Figures are judged in place of the default metrics, and the first one ranks the sides.",
       .take = add_figure,
       .repeatable = true},
      {"--load", "TEXT",
       "The sides are servers, and /bin/sh runs this against each. The time and the figures are the load's, and the "
       "other metrics are the server's.",
       shell_text(store(choice.job->load))},
      {"--ready", "TEXT", "Repeated until it succeeds, before the load starts.", shell_text(store(choice.job->ready))}};
}

void settle_metrics(MetricChoice& metrics, Job& job) {
  std::set<std::string> offered(schema::command::metrics.begin(), schema::command::metrics.end());
  for (const PrintedFigure& figure : job.figures) {
    metrics.add_figure(figure.name, figure.better);
    offered.insert(figure.name);
  }
  metrics.require_present(offered);
  if (job.load.empty() && metrics.was_named(schema::command::end_memory)) {
    throw support::InputError(fmt::format("--metric: {} is a server's, and needs --load; a command has {}",
                                          schema::command::end_memory, schema::command::mean_memory));
  }
  job.with_stall = metrics.was_named(schema::command::stall);
}

void describe_commands(ComparisonSet& set, const SideChoice& choice) {
  for (const PrintedFigure& figure : choice.job->figures) {
    if (const schema::Unit unit = figure.unit.value_or(schema::Unit::count); unit != schema::Unit::count) {
      set.set_units({{figure.name, unit}});
    }
  }
  // One allocator under several commands was not what they differed in, so there is none to recommend.
  for (Ranking& ranking : set.rankings) {
    ranking.exec = choice.commands.size() > 1 ? "" : ranking.exec;
  }
}

}  // namespace vmcost::tool
