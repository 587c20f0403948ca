#include <algorithm>
#include <iostream>
#include <random>

#include <fmt/format.h>

#include "schema/command.hpp"
#include "support/interrupt.hpp"
#include "support/output_file.hpp"
#include "support/units.hpp"
#include "text/progress.hpp"
#include "text/terminal_text.hpp"
#include "text/wording.hpp"
#include "tool/ab/sides.hpp"
#include "tool/ab/tournament.hpp"
#include "tool/commands/command.hpp"
#include "tool/commands/command_options.hpp"
#include "tool/commands/selection_options.hpp"
#include "tool/commands/verdict_options.hpp"
#include "tool/subjects/preloading.hpp"

namespace vmcost::tool {
namespace {

using namespace std::chrono_literals;
using support::ExitCode;
using Clock = std::chrono::steady_clock;

std::string allocator_note(const Side& side, const Context& context) {
  const auto field = [&](std::string_view key, std::string_view lead) {
    const std::string text = context.find(key).value_or("");
    return text.empty() ? text : std::string(lead) + text;
  };
  return fmt::format("{} ran on{}{}{}{}{}.", side.label, field("allocator", " "), field("allocator_version", " "),
                     field("allocator_options", " with "), field("allocator_path", " from "),
                     field(witnesses_key, ", in "));
}

/// What the sides' processes reported: the allocator that each ran on, and anything else that sets them apart.
void note_sides(ComparisonSet& set, const std::vector<Side>& sides) {
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const Context& context = sides[i].context;
    if (context.find("allocator")) {
      set.notes.push_back(allocator_note(sides[i], context));
    }
    for (const ContextChange& change : context_changes(sides[0].context, context)) {
      if (change.before && change.after && !change.key.starts_with("allocator")) {
        set.notes.push_back(
            fmt::format("{} differs in {}: {} → {}", sides[i].label, change.key, *change.before, *change.after));
      }
    }
  }
}

/// With or without a gate, a measurement that failed or never happened is no success.
std::optional<std::string> failure_of(const std::vector<Comparison>& rows) {
  if (const auto error = std::ranges::find(rows, Verdict::error, &Comparison::verdict); error != rows.end()) {
    return "a measurement " + harmless(error->note);
  }
  const auto was_measured = [](const Comparison& row) { return row.baseline_value && row.candidate_value; };
  if (std::ranges::none_of(rows, was_measured)) {
    return "no selected case could be measured on two sides";
  }
  return std::nullopt;
}

/// Not an exception, which would keep a deferred signal from ending the program.
ExitCode fail(const std::string& reason) {
  std::cerr << "vmcost: " << reason << '\n';
  return ExitCode::failed;
}

class AbCommand : public Command {
 public:
  Help help() const override {
    return {
        .name = "ab",
        .summary = "Compare allocators, builds or flags, on the suite or on your own program",
        .details = fmt::format(
            "A side is one allocator, one build or one command, and the first side is the baseline. Each round runs "
            "every side in "
            "a fresh process, in a balanced random order, so that drift falls on all alike. A case stops once its "
            "verdicts are settled, and the rest of the budget goes to the others.\n\n"
            "The sides run the command after --, or each --command. It must end by itself, unless --load makes it a "
            "server. Its metrics are any --figure, {}; the last is measured only if --metric names it. They include "
            "the command's children.\n\n"
            "Without a command, the sides run benchmarks. vmcost's own run their headline cases unless you give "
            "--filter or --profile, and each process samples for 10ms unless you give --min-time.\n\n{}",
            listed({schema::command::metrics.begin(), schema::command::metrics.end()}), verdict_help()),
        .examples = {
            {"vmcost ab --allocator glibc,jemalloc", "Two allocators on the headline cases"},
            {"vmcost ab --allocator glibc,jemalloc -- python3 job.py", "Two allocators on your own program"},
            {"vmcost ab --sweep jemalloc:dirty_decay_ms=0,1000,-1 -- ./job", "Rank three settings"},
            {R"(vmcost ab --command ./old --command ./new --figure 'rate:higher=^rate: (\S+)')",
             "Two commands, by a figure that they print"},
            {"vmcost ab --allocator glibc,mimalloc --ready ./ping --load ./client -- ./server", "A server under load"},
            {"vmcost ab --allocator glibc,mimalloc --binary ./my_bench", "Any Google Benchmark program"},
            {"vmcost ab --binary old/bench --binary new/bench --fail-on-regression", "Gate a pull request"}}};
  }

  std::vector<Option> options() override {
    std::vector<Option> all{
        allocator_option(choice_.allocators, "The allocators to compare, or the one to run several programs under."),
        sweep_option(sweeps_),
        {.name = "--binary",
         .value = "[LABEL=]PATH",
         .help = "A Google Benchmark program, or a folder with vmcost's programs. Repeat it to compare builds. "
                 "Default: the suite.",
         .take = append(choice_.binaries),
         .repeatable = true},
        {"--budget", "TIME", "The most to spend in all. Default: 60s, or up to 10min if the selection needs more.",
         [this](const std::string& text) { budget_ = support::parse_duration(text); }}};
    std::ranges::move(command_options(choice_), std::back_inserter(all));
    std::ranges::move(selection_options(workload_), std::back_inserter(all));
    all.push_back(timeout_option(workload_.timeout));
    std::ranges::move(verdicts_.options(), std::back_inserter(all));
    all.push_back(command_option(
        workload_.arguments, "The program to measure, with its arguments. With --binary, only the arguments.", false));
    return remembering(std::move(all), retrial_);
  }

  ExitCode run() override {
    const auto start = Clock::now();
    support::protect_arguments(workload_.arguments);
    verdicts_.check_output({choice_.binaries.begin(), choice_.binaries.end()});
    std::ranges::move(swept_allocators(sweeps_), std::back_inserter(choice_.allocators));
    const Words command = choice_.command(workload_);
    Criteria criteria = verdicts_.criteria();
    if (!command.empty()) {
      settle_metrics(criteria.metrics, *choice_.job);
    }
    workload_.start_timeout = workload_.timeout;
    if (budget_ && !workload_.timeout) {
      // A process that outlasts the whole budget has hung, or could never be compared within it.
      workload_.timeout = std::max<std::chrono::nanoseconds>(*budget_, 30s);
    }
    std::vector<Side> sides = make_sides(choice_, workload_);
    // Only now are all the programs and libraries known, which the output must not replace.
    verdicts_.check_output({});
    std::cerr << unused_settings_text(workload_, sides.back().catalog());
    const CaseChoice choice = choose_cases(sides, workload_);
    const Design design{.cases = choice.names,
                        .criteria = criteria,
                        .budget = budget_,
                        .seed = std::random_device()(),
                        .is_ranked = choice_.commands.size() > 1 || choice_.allocators.size() > 1,
                        .command = command,
                        .elapsed = [start] { return Clock::now() - start; },
                        .retrial = retrial_};
    if (choice.others > 0) {
      std::cerr << paragraph(fmt::format("Taking {} of {}; 'vmcost list' marks them, and --filter chooses others.",
                                         counted(choice.names.size(), "headline case"),
                                         choice.names.size() + choice.others));
    }

    const support::DeferredInterrupt deferred;
    try {
      ComparisonSet set = measure(design, sides);
      describe_commands(set, choice_);
      const ExitCode code = verdicts_.deliver(set);
      const auto failure = failure_of(set.comparisons);
      return failure ? fail(*failure) : code;
    } catch (const Interruption&) {
      return fail("interrupted before there was anything to compare");
    }
  }

 private:
  static ComparisonSet measure(Design design, std::vector<Side>& sides) {
    Progress progress(std::cerr);
    design.say = [&](const std::string& text) { progress.say(text); };
    design.show = [&](const std::string& state, Seconds budget) {
      progress.show(state, "", design.elapsed(), budget - design.elapsed());
    };
    ComparisonSet set = run_tournament(design, sides);
    set.context = sides.back().context;
    note_sides(set, sides);
    if (support::interrupted()) {
      set.notes.emplace_back("Interrupted: these verdicts rest on the rounds that were finished.");
    }
    return set;
  }

  SideChoice choice_;
  std::vector<std::string> sweeps_;
  std::optional<std::chrono::nanoseconds> budget_;
  Workload workload_;
  Words retrial_;
  VerdictOptions verdicts_{0.03, 0.99};
};

}  // namespace

std::unique_ptr<Command> make_ab_command() { return std::make_unique<AbCommand>(); }

}  // namespace vmcost::tool
