#include <algorithm>
#include <iostream>

#include <fmt/format.h>

#include "schema/case_name.hpp"
#include "support/interrupt.hpp"
#include "support/units.hpp"
#include "text/progress.hpp"
#include "text/terminal_text.hpp"
#include "text/wording.hpp"
#include "text/writers.hpp"
#include "tool/commands/command.hpp"
#include "tool/commands/selection_options.hpp"
#include "tool/comparison/ranking.hpp"
#include "tool/report/page.hpp"
#include "tool/runner/plan.hpp"
#include "tool/runner/result_folder.hpp"
#include "tool/subjects/suite.hpp"
#include "tool/views/run_summary.hpp"

namespace vmcost::tool {
namespace {

using support::ExitCode;
using support::InputError;

constexpr std::size_t max_rounds = 10'000;

std::size_t count_cases(const std::vector<Run>& runs, Status status) {
  std::size_t count = 0;
  for (const Run& run : runs) {
    count += static_cast<std::size_t>(std::ranges::count(run.cases, status, &CaseResult::status));
  }
  return count;
}

ResultFolder open_folder(const std::string& path, const Plan& plan) {
  constexpr std::uint64_t row_bytes = 1024;
  constexpr std::uint64_t aggregate_and_trace_rows = 6;
  constexpr std::uint64_t page_bytes = 1 << 20;
  const std::uint64_t rows =
      plan.lanes.size() * plan.catalog().cases.size() * (plan.settings.rounds + aggregate_and_trace_rows);
  std::vector<std::string> labels(plan.lanes.size());
  std::ranges::transform(plan.lanes, labels.begin(), &Side::label);
  return {path, labels, page_bytes + (rows * row_bytes)};
}

/// A run with nothing to tell writes no file, and so replaces none.
bool is_worth_saving(const Run& run) {
  return !run.context.find(incomplete_key) ||
         std::ranges::any_of(run.cases, [](const CaseResult& result) { return result.status != Status::skipped; });
}

std::vector<Run> measure(Plan& plan, ResultFolder& folder) {
  Progress progress(std::cerr);
  RoundEvents events;
  events.starting = [&](const Step& step) {
    progress.show(fmt::format("round {}/{}", step.round + 1, plan.settings.rounds),
                  fmt::format("{}  {}", step.lane.label, schema::short_name(step.info.name)), step.elapsed, step.left);
  };
  events.failed = [&](const Step& step, const std::string& reason) {
    progress.say(fmt::format("Failed under {}: {}\n  {}", step.lane.label, reason, schema::short_name(step.info.name)));
  };
  // Saving after each round leaves something behind even if the machine or the process is killed.
  events.checkpoint = [&](const std::vector<Run>& runs) {
    try {
      for (const Run& run : runs) {
        if (is_worth_saving(run)) {
          folder.save(run);
        }
      }
    } catch (const std::runtime_error& error) {
      progress.say(fmt::format("Going on, but the rounds so far are not saved: {}", error.what()));
    }
  };
  return run_rounds(plan, events);
}

/// Tries every file, and returns whether all were written.
bool save(std::vector<Run>& runs, ResultFolder& folder) {
  folder.release_space();
  bool all_saved = true;
  for (Run& run : runs) {
    try {
      if (is_worth_saving(run)) {
        folder.save(run);
        run.file = folder.file_of(run.label());
      }
    } catch (const std::runtime_error& error) {
      std::cerr << "vmcost: " << harmless(error.what()) << '\n';
      all_saved = false;
    }
  }
  return all_saved;
}

void print_files(const std::vector<Run>& runs, const ResultFolder& folder) {
  for (const Run& run : runs) {
    if (!run.file.empty()) {
      std::cout << "Results: " << harmless(run.file.string()) << '\n';
    }
  }
  for (const std::filesystem::path& backup : folder.backups()) {
    std::cout << "Earlier results are kept as " << harmless(backup.string()) << '\n';
  }
  for (const std::filesystem::path& stranger : folder.strangers()) {
    std::cout << "Also in the folder, but not from this run: " << harmless(stranger.string()) << '\n';
  }
}

std::vector<ComparisonFile> sweep_of(const std::vector<Run>& runs) {
  const ComparisonSet ranked{.command = "run", .rankings = rank_runs(runs)};
  return std::vector<ComparisonFile>(ranked.rankings.empty() ? 0 : 1, {"The sweep", ranked});
}

void present(const Plan& plan, const std::vector<Run>& runs, const ResultFolder& folder, bool all_tables) {
  constexpr std::size_t most_tables = 4;
  const Report report(
      {.runs = runs, .comparisons = plan.settings.is_sweep ? sweep_of(runs) : std::vector<ComparisonFile>()});
  Document shown;
  if (all_tables || plan.catalog().questions.size() <= most_tables || report.brief.empty()) {
    shown = run_tables(plan, runs);
    append(shown, in_sequence(report.sections));
  } else {
    shown = short_summary(plan, runs, report.brief);
  }
  append(shown, in_sequence(report.scorecards));
  if (runs.size() > 1 && report.scorecards.empty()) {
    shown.emplace_back(Paragraph{"There is no scorecard: that takes three undisturbed rounds of a headline case."});
  }
  std::cout << to_terminal(shown) << '\n';
  print_files(runs, folder);
  // A run that measured nothing leaves an earlier run's page alone.
  if (count_cases(runs, Status::measured) > 0) {
    publish(report, folder.path() / "report.html", std::cout);
  }
}

class RunCommand : public Command {
 public:
  Help help() const override {
    return {.name = "run",
            .summary = "Run the suite under several allocators, and show them side by side",
            .details =
                "Runs each selected case under each allocator, in a fresh process for every round. It prints the "
                "findings, and a table for each question with the allocators side by side. A run of many questions "
                "prints only its main findings. A run of several allocators ends in their scorecard. It writes "
                "DIR/LABEL.json for each allocator, in Google Benchmark's "
                "format with the rounds as repetitions, and DIR/report.html with the findings, plots and cases.\n\n"
                "A case that crashes or hangs is reported, and the others go on. Ctrl-C keeps what was finished.",
            .examples = {
                {"vmcost run", "The quick profile under glibc, jemalloc and mimalloc."},
                {"vmcost run --filter 'stall.*heap.*direct.*mmap' --set size=1GiB", "Who stalls while 1 GiB is freed?"},
                {"vmcost run --filter release --allocator jemalloc,lazy=jemalloc:dirty_decay_ms=-1",
                 "An allocator beside a tuned copy of itself."},
                {"vmcost run --profile full --dry-run", "How long the wide sweeps would take, in how much memory."},
                {"vmcost run --out history/4f2a1c --label commit=4f2a1c", "One run of a series for 'vmcost trend'."}}};
  }

  std::vector<Option> options() override {
    std::vector<Option> options = selection_options(settings_.workload);
    options.insert(options.begin(),
                   allocator_option(settings_.allocators,
                                    "glibc, jemalloc, mimalloc, tcmalloc or the path of a malloc library, then any "
                                    ":option=value. LABEL=SPEC names it. Default: the first three, where installed."));
    options.insert(
        options.end(),
        {sweep_option(sweeps_),
         {"--rounds", "N", "Processes for each case and allocator. Default: 5.",
          [this](const std::string& text) { take_rounds(text); }},
         {"--out", "DIR", "The folder for the results. Default: results/<UTC time>.",
          [this](const std::string& text) { take_folder(text); }},
         {.name = "--label",
          .value = "KEY=VALUE",
          .help = "Record a fact with the results, such as a commit. Repeat it for more.",
          .take = [this](const std::string& text) { take_label(text); },
          .repeatable = true},
         timeout_option(settings_.workload.timeout),
         {"--tables", "", "Print every table and finding, also for a run of more than four questions.",
          enable(all_tables_)},
         {"--dry-run", "", "Say how long it would take and how much memory it needs, and stop.", enable(dry_run_)}});
    return options;
  }

  ExitCode run() override {
    std::ranges::move(swept_allocators(sweeps_), std::back_inserter(settings_.allocators));
    settings_.is_sweep = !sweeps_.empty() && settings_.allocators.size() > 1;
    const std::vector<std::filesystem::path> programs = suite_programs();
    Plan plan = make_plan(settings_, [&](const std::string& allocator) {
      auto suite = std::make_unique<Suite>(programs, settings_.workload, allocator);
      suite->prepare_allocator_once();
      return suite;
    });
    if (dry_run_) {
      std::cout << plan_text(plan);
      return ExitCode::done;
    }
    const support::DeferredInterrupt until_saved;
    ResultFolder folder = open_folder(folder_, plan);
    std::cerr << plan_text(plan);
    std::vector<Run> runs = measure(plan, folder);
    const bool saved = save(runs, folder);

    std::cerr << '\n';
    present(plan, runs, folder, all_tables_);
    if (support::interrupted()) {
      return ExitCode::failed;
    }
    if (const std::size_t failures = count_cases(runs, Status::error); failures > 0) {
      throw std::runtime_error(counted(failures, "measurement") + " failed");
    }
    if (count_cases(runs, Status::measured) == 0) {
      throw std::runtime_error("every selected case was skipped");
    }
    return saved ? ExitCode::done : ExitCode::failed;
  }

 private:
  void take_rounds(const std::string& text) {
    settings_.rounds = support::parse_count(text);
    if (settings_.rounds < 1 || settings_.rounds > max_rounds) {
      throw InputError(fmt::format("{} is not between 1 and {}", text, max_rounds));
    }
  }

  void take_folder(const std::string& text) {
    if (text.empty()) {
      throw InputError("the folder's name is empty");
    }
    folder_ = text;
  }

  void take_label(const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw InputError(fmt::format("'{}' is not KEY=VALUE", text));
    }
    if (!settings_.labels.emplace(text.substr(0, equals), text.substr(equals + 1)).second) {
      throw InputError(fmt::format("the key '{}' is given twice", text.substr(0, equals)));
    }
  }

  RunSettings settings_;
  std::vector<std::string> sweeps_;
  std::string folder_;
  bool all_tables_ = false;
  bool dry_run_ = false;
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace vmcost::tool
