#include "tool/tracking/export.hpp"

#include <algorithm>
#include <iostream>
#include <map>
#include <set>

#include <fmt/format.h>

#include "support/text.hpp"
#include "text/terminal_text.hpp"
#include "text/wording.hpp"
#include "tool/commands/command.hpp"
#include "tool/results/conditions.hpp"
#include "tool/results/folder.hpp"

namespace vmcost::tool {
namespace {

using support::ExitCode;
using support::InputError;

ExportFormat parse_format(const std::string& text) {
  if (const auto format = from_name<ExportFormat>(text)) {
    return *format;
  }
  std::vector<std::string> choices;
  for (const auto& format : names(ExportFormat{})) {
    choices.emplace_back(format.name);
  }
  throw InputError(fmt::format("unknown format '{}'; {}", text, support::suggest(text, choices)));
}

/// A tracker would keep only one of two figures of one name.
void check_names_differ(const std::vector<Run>& runs) {
  std::map<std::pair<std::string, std::string_view>, const Run*> owners;
  for (const Run& run : runs) {
    for (const CaseResult& entry : run.cases) {
      if (const auto [owner, is_new] = owners.try_emplace({run.label(), entry.name}, &run); !is_new) {
        throw InputError(fmt::format("{} and {} both hold '{}' under '{}'; a tracker takes one run at a time",
                                     owner->second->file.string(), run.file.string(), entry.name, run.label()));
      }
    }
  }
}

void warn_of_failures(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    for (const CaseResult& entry : run.cases) {
      if (entry.status == Status::error) {
        std::cerr << harmless(fmt::format("vmcost: {}: leaving out {}, which failed: {}", run.file.string(), entry.name,
                                          entry.reason))
                  << '\n';
      }
    }
  }
}

void warn_of_disturbance(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    const auto is_disturbed = [](const CaseResult& entry) { return holds(schema::disturbed, entry); };
    if (const auto count = std::ranges::count_if(run.cases, is_disturbed); count > 0) {
      std::cerr << fmt::format("vmcost: {}: leaving out the times of {} that other work on the machine disturbed\n",
                               harmless(run.file.string()), counted(static_cast<std::size_t>(count), "case"));
    }
  }
}

void warn_of_unknown_directions(const std::vector<Record>& records) {
  std::set<std::string_view> named;
  for (const Record& record : records) {
    if (!is_for_github_action(record) && named.insert(record.metric).second) {
      std::cerr << fmt::format(
          "vmcost: leaving out {0}, as vmcost does not know which way is better; give --metric all,{0}:lower or "
          "--metric all,{0}:higher\n",
          harmless(record.metric));
    }
  }
}

class ExportCommand : public Command {
 public:
  Help help() const override {
    std::string details =
        "Writes one figure for each case and metric to standard output: the median of the rounds, with its interval. "
        "Times are in nanoseconds. Skipped and failed cases are left out. A tracker gets only what it can judge: the "
        "time and the key counters, from rounds that were not disturbed, with figures too small to matter raised to a "
        "floor.\n\nFormats:";
    for (const auto& format : names(ExportFormat{})) {
      details += fmt::format("\n  {}: {}", format.name, format.summary);
    }
    return {.name = "export",
            .summary = "Write results for a spreadsheet or a tracker",
            .details = details,
            .examples = {{"vmcost export results/today --format csv > today.csv", "Every allocator in one sheet."},
                         {"vmcost export results/today/jemalloc.json --format bencher > bencher.json",
                          "For 'bencher run --adapter json_v0 --file bencher.json'."}}};
  }

  std::vector<Option> options() override {
    return {{.name = "FILE",
             .help = "Results, or a folder of them. For a tracker, a folder or several files put the allocator's label "
                     "before each name.",
             .take = append(paths_),
             .repeatable = true,
             .required = true},
            {"--format", "csv|bencher|github-action", "Default: csv.",
             [this](const std::string& text) { format_ = parse_format(text); }},
            {.name = "--metric",
             .value = "NAME[,NAME...]",
             .help = "Export these metrics, or all that have a direction. NAME:higher says that more is better.",
             .take = [this](const std::string& list) { (metrics_ ? *metrics_ : metrics_.emplace()).add(list); },
             .repeatable = true}};
  }

  ExitCode run() override {
    const std::vector<Run> runs = read_runs(paths_);
    if (metrics_) {
      metrics_->require_present(metrics_in(runs));
    }
    warn_of_failures(runs);
    if (format_ != ExportFormat::csv) {
      warn_of_disturbance(runs);
    }
    const std::vector<Record> records =
        (format_ == ExportFormat::csv ? records_of : tracked_records_of)(runs, metrics_);
    if (records.empty()) {
      throw std::runtime_error("there is nothing to export: no case has a figure that can be used");
    }
    if (format_ == ExportFormat::csv) {
      std::cout << to_csv(records);
      return ExitCode::done;
    }
    check_names_differ(runs);
    if (format_ == ExportFormat::github_action) {
      warn_of_unknown_directions(records);
    }
    // By the arguments and not by the files found, so that names stay the same when an allocator is added.
    const bool labelled = paths_.size() > 1 || runs.front().file != paths_.front();
    std::cout << (format_ == ExportFormat::bencher ? to_bencher(records, labelled)
                                                   : to_github_action(records, labelled));
    return ExitCode::done;
  }

 private:
  std::vector<std::string> paths_;
  ExportFormat format_ = ExportFormat::csv;
  std::optional<MetricChoice> metrics_;
};

}  // namespace

std::unique_ptr<Command> make_export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace vmcost::tool
