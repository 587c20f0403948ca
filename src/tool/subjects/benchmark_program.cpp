#include "tool/subjects/benchmark_program.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "support/exit_code.hpp"
#include "support/program_file.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace vmcost::tool {
namespace {

using namespace std::chrono_literals;
using support::InputError;
using support::ProcessResult;

/// A POSIX extended expression, as Google Benchmark's filter is, that matches only `name`.
std::string exact_filter(std::string_view name) {
  std::string pattern = "^";
  for (const char letter : name) {
    // POSIX leaves an escape of any other character undefined, and libstdc++ rejects it.
    if (std::string_view(".[\\()*+?{|^$").find(letter) != std::string_view::npos) {
      pattern += '\\';
    }
    pattern += letter;
  }
  return pattern + '$';
}

/// Learns the names of a program's cases, each once, and without whatever else it prints, such as a greeting.
class Lister {
 public:
  explicit Lister(Words start) : start_(std::move(start)) {}

  Words cases(const std::string& filter) const {
    const ProcessResult listing = list(filter);
    if (!listing.succeeded()) {
      refuse(filter, listing);
    }
    Words names = support::split(listing.out, '\n');
    std::set<std::string> seen{""};
    // What a program prints when its filter matches nothing is no name, unless it does not heed filters at all.
    const ProcessResult idle = list("^$");
    const Words chatter = idle.out != listing.out || found_none(idle) ? support::split(idle.out, '\n') : Words();
    seen.insert(chatter.begin(), chatter.end());
    std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
    if (!idle.out.empty()) {
      trim(names, chatter);
    }
    if (names.empty() || found_none(listing)) {
      refuse(filter, listing);
    }
    return names;
  }

  static bool found_none(const ProcessResult& listing) {
    return (listing.err + listing.out).find("Failed to match any benchmarks") != std::string::npos;
  }

 private:
  Words command(const std::string& filter) const {
    Words argv = start_;
    argv.emplace_back("--benchmark_list_tests=true");
    add_flag(argv, "--benchmark_filter", filter);
    return argv;
  }

  ProcessResult list(const std::string& filter) const {
    support::EnvironmentChanges environment = without_benchmark_defaults();
    environment.erase("BENCHMARK_FILTER");
    return launch({command(filter), environment}, answer_timeout);
  }

  [[noreturn]] void refuse(const std::string& filter, const ProcessResult& listing) const {
    throw InputError(
        fmt::format("{} lists no case; it {}", support::shell_line(command(filter)), failure_text(listing)));
  }

  bool is_case(const std::string& name) const { return !found_none(list(exact_filter(name))); }

  /// The names stand together, so lines that differ from run to run, as by a time, are found at the two ends.
  void trim(Words& names, const Words& chatter) const {
    while (!names.empty() && !is_case(names.back()) && !unglue(names.back(), chatter)) {
      names.pop_back();
    }
    while (names.size() > 1 && !is_case(names.front()) && !unglue(names.front(), chatter)) {
      names.erase(names.begin());
    }
  }

  /// A greeting that does not end its line runs into the first name.
  bool unglue(std::string& line, const Words& chatter) const {
    for (const std::string& other : chatter) {
      const std::string rest(std::ranges::mismatch(line, other).in1, line.end());
      if (rest != line && is_case(rest)) {
        line = rest;
        return true;
      }
    }
    return false;
  }

  Words start_;
};

bool holds_google_benchmark(const std::filesystem::path& file) {
  return detail::File::for_reading(file).contents().value_or("").find("benchmark_list_tests") != std::string::npos;
}

}  // namespace

void require_benchmark(const std::filesystem::path& program, const Workload& workload) {
  const auto refusal = [&](const std::string& sign) {
    return InputError(
        fmt::format("--binary: {} is no Google Benchmark program: {}. Give any other program with "
                    "--command or after --, and a server with --load",
                    program.string(), sign));
  };
  if (support::read_elf(support::find_program(program))) {
    const bool is_dynamic = !support::preload_obstacle(program);
    if (holds_google_benchmark(program) ||
        (is_dynamic && std::ranges::any_of(support::libraries_of(program, {}), holds_google_benchmark))) {
      return;
    }
    if (workload.arguments.empty()) {
      throw refusal("that library is not in it");
    }
  }
  // It may be a wrapper, and only its answers can tell.
  const std::chrono::nanoseconds patience = workload.start_timeout.value_or(5s);
  for (const Words& question : {Words{"--benchmark_list_tests=true", "--benchmark_filter=^$"}, Words{"--help"}}) {
    Words argv{program};
    argv.insert(argv.end(), workload.arguments.begin(), workload.arguments.end());
    argv.insert(argv.end(), question.begin(), question.end());
    const ProcessResult answer = launch({argv, without_benchmark_defaults()}, patience);
    if (Lister::found_none(answer) || answer.out.find("--benchmark_min_time") != std::string::npos) {
      return;
    }
    if (answer.end == ProcessResult::End::timed_out) {
      throw refusal(
          fmt::format("it listed no case within {} (--timeout sets the limit)", support::exact_duration(patience)));
    }
    if (!answer.succeeded() && question.size() == 1) {
      throw refusal("with that library's flags, it " + failure_text(answer));
    }
  }
  throw refusal("it does not answer to that library's flags");
}

BenchmarkProgram::BenchmarkProgram(const std::filesystem::path& program, Workload workload,
                                   const std::string& allocator)
    : start_{program}, workload_(std::move(workload)), preloading_(allocator, program) {
  start_.insert(start_.end(), workload_.arguments.begin(), workload_.arguments.end());
  if (!workload_.sets.empty() || !workload_.profile.empty() || workload_.memory_limit) {
    throw InputError(fmt::format("--set, --profile and --memory-limit are for vmcost's programs, and {} is not one",
                                 start_.front()));
  }
  for (const std::string& name : Lister(start_).cases(workload_.filter)) {
    catalog_.cases.push_back({.name = name});
  }
}

Words BenchmarkProgram::command(const CaseInfo& info) const {
  Words argv = start_;
  add_flag(argv, "--benchmark_filter", exact_filter(info.name));
  add_min_time(argv, workload_);
  return argv;
}

Outcome BenchmarkProgram::measure(const CaseInfo& info) {
  // The program may print what it likes, so its JSON goes to a file.
  const MemoryFile json;
  Words argv = command(info);
  argv.insert(argv.end(), {"--benchmark_out=" + json.inherited_path(), "--benchmark_out_format=json"});
  // The probe is carried only in each case's first round.
  const bool probed = verified_.insert(info.name).second;
  const MemoryFile report;
  const ProcessResult process =
      launch({argv, without_benchmark_defaults(probed ? preloading_.with_probe(report) : preloading_.environment())},
             timeout_of(info, workload_, 300s));
  Outcome outcome = read_outcome(info, process, process.succeeded() ? json.read() : "");
  if (probed && outcome.result.status != Status::error) {
    // A wrapper loads the probe too, and must not vouch for the benchmark, which names itself in its results.
    preloading_.verify(report, outcome.context.find("executable").value_or(""), outcome.context);
  }
  return outcome;
}

}  // namespace vmcost::tool
