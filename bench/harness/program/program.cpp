#include "harness/program/program.hpp"

#include <algorithm>
#include <filesystem>
#include <iostream>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "harness/program/describe.hpp"
#include "harness/program/fixture.hpp"
#include "harness/program/flags.hpp"
#include "harness/program/relaunch.hpp"
#include "harness/program/reporter.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace vmcost::bench {
namespace {

using support::ExitCode;
using support::InputError;

void print_help(const std::string& program, const std::vector<Question>& questions) {
  std::cout
      << fmt::format(
             "usage: {0} [FLAG...]\n\n{1}\nQuestions and their axes (`vmcost list` explains each):\n{2}\n"
             "Examples:\n"
             "  {0} --benchmark_filter={3} --allocator=jemalloc\n"
             "  {0} --profile=full --benchmark_list_tests\n"
             "  {0} --benchmark_repetitions=5 --benchmark_out=result.json\n\n"
             "Every repetition of every case gets a fresh process. A single --case stays in this one, for a\n"
             "debugger or a profiler.\n\n"
             "Exit codes: 0 done, 2 bad usage or input, 3 a case failed or every case was skipped.\n\n"
             "Google Benchmark's flags work too. --benchmark_min_time bounds a case's wall time, set-up included;\n"
             "given as 20x, it is the number of samples.\n",
             program, flags_help(), describe_text(questions), questions.front().name)
      << std::flush;
  benchmark::PrintDefaultHelp();
}

/// `program` must outlive the run, as Google Benchmark keeps the pointer.
// NOLINTNEXTLINE(readability-non-const-parameter): it becomes argv[0].
void initialise_google_benchmark(char* program, const Flags& flags) {
  // These override its environment variables. It would empty the output file at once, and time a warm-up by a clock
  // that a manually timed case does not advance.
  std::vector<std::string> words{"--benchmark_format=console", "--benchmark_out=/dev/null",
                                 "--benchmark_min_warmup_time=0"};
  words.insert(words.end(), flags.others.begin(), flags.others.end());
  std::vector<char*> argv{program};
  std::ranges::transform(words, std::back_inserter(argv), [](std::string& word) { return word.data(); });
  int argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);
  // After a bad value it calls this, and would then exit with 0.
  benchmark::Initialize(&argc, argv.data(),
                        [] { throw InputError("a --benchmark_ flag has a bad value; see --help"); });
  if (argc > 1) {
    reject_argument(argv[1]);
  }
}

ExitCode report_outcomes(const std::vector<Outcome>& outcomes) {
  for (const Outcome& outcome : outcomes) {
    if (outcome.status != Outcome::Status::measured) {
      std::cerr << fmt::format("{} {}: {}\n", outcome.status == Outcome::Status::failed ? "FAILED" : "skipped",
                               outcome.name, support::printable(outcome.reason));
    }
  }
  const auto any = [&](Outcome::Status status) { return std::ranges::count(outcomes, status, &Outcome::status) > 0; };
  return any(Outcome::Status::measured) && !any(Outcome::Status::failed) ? ExitCode::done : ExitCode::failed;
}

void save(std::string file, const std::string& document, ExitCode code) {
  std::error_code absent;
  if (code != ExitCode::done && std::filesystem::file_size(file, absent) > 0 && !absent) {
    std::cerr << support::printable(fmt::format("{0} is left as it was; this failed run is in {0}.failed", file))
              << '\n';
    file += ".failed";
  }
  support::replace_file(file, document);
}

ExitCode run_cases(const Selection& selection, const Flags& flags, const Budget& budget, const RunFacts& context,
                   const Repetition& repetition) {
  if (!flags.file.empty()) {
    support::check_writable(flags.file);
  }
  std::vector<Outcome> outcomes;
  outcomes.reserve(selection.cases.size());
  for (const auto& [chosen, headline] : selection.cases) {
    const auto objection = budget.objection(chosen.question().needs(chosen));
    outcomes.push_back(
        {chosen.full_name(), objection ? Outcome::Status::skipped : Outcome::Status::measured, objection.value_or("")});
    register_fixture(chosen, repetition, outcomes.back());
  }

  const bool live = flags.display_format == Format::console;
  const auto display = live ? std::make_unique<LiveConsole>(context, outcomes, selection)
                            : std::make_unique<RowCollector>(context, outcomes);
  RowCollector file(context, outcomes);
  benchmark::RunSpecifiedBenchmarks(display.get(), &file, ".");

  const ExitCode code = report_outcomes(outcomes);
  if (!live) {
    std::cout << display->document(flags.display_format);
  }
  if (!flags.file.empty()) {
    save(flags.file, file.document(flags.file_format), code);
  }
  benchmark::Shutdown();
  return code;
}

}  // namespace

ExitCode run_program(const std::string& program, int argc, char** argv) {
  const Flags flags = parse_flags({argv + 1, argv + argc});
  const std::vector<Question> questions = registered_questions();
  if (flags.help) {
    print_help(program, questions);
    return ExitCode::done;
  }
  if (flags.version) {
    std::cout << program << " " VMCOST_VERSION " (Google Benchmark " VMCOST_BENCHMARK_VERSION ")\n";
    return ExitCode::done;
  }

  const support::AllocatorSpec allocator = settle_allocator(flags.allocator, argv);
  const RunFacts context = gather_context(allocator);
  initialise_google_benchmark(argv[0], flags);
  const Selection selection = select_cases(questions, flags.request);
  const Budget budget = Budget::of_this_machine(flags.memory_limit);
  if (flags.describe) {
    std::cout << describe_json(questions, selection, flags.sampling, budget, context);
    return ExitCode::done;
  }
  require_runnable(selection, flags.request);
  if (flags.list) {
    std::ranges::for_each(selection.cases, [](const auto& entry) { std::cout << entry.chosen.full_name() << '\n'; });
    return ExitCode::done;
  }
  const bool stays = flags.request.case_names.size() == 1;
  return run_cases(selection, flags, budget, context,
                   stays ? in_this_process(flags.sampling) : in_a_fresh_process(flags, allocator));
}

}  // namespace vmcost::bench
