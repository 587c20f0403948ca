#include "tool/subjects/suite.hpp"

#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "schema/case_name.hpp"
#include "support/allocator_setup.hpp"
#include "support/exit_code.hpp"
#include "support/output_file.hpp"
#include "tool/subjects/description.hpp"

namespace vmcost::tool {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using support::ExitCode;
using support::InputError;

/// A program's complaint without its name, so that it reads as the command's own.
std::string complaint(std::string_view text, const fs::path& program) {
  const std::string prefix = program.filename().string() + ": ";
  if (const std::size_t start = text.find(prefix); start != std::string_view::npos) {
    text.remove_prefix(start + prefix.size());
  }
  return std::string(text.substr(0, text.find_last_not_of('\n') + 1));
}

}  // namespace

std::vector<fs::path> suite_programs(const fs::path& folder) {
  constexpr std::array names{"vmcost-release", "vmcost-heap", "vmcost-pretouch", "vmcost-fence", "vmcost-handshake"};
  std::vector<fs::path> programs;
  for (const char* name : names) {
    if (fs::exists(folder / name)) {
      programs.push_back(folder / name);
    }
  }
  if (programs.empty()) {
    throw InputError(fmt::format("none of {} is in {}; build or install them with VMCOST_BUILD_BENCHMARKS=ON",
                                 fmt::join(names, ", "), folder.string()));
  }
  return programs;
}

bool is_vmcost_program(const fs::path& program) {
  try {
    // Google Benchmark answers --help before it runs anything, which is not so for a flag that it does not know.
    const std::string help = launch({.argv = {program, "--help"}}, answer_timeout).out;
    return help.find("--describe") != std::string::npos && help.find("--allocator") != std::string::npos;
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
}

Suite::Suite(const std::vector<fs::path>& programs, Workload workload, std::string allocator)
    : workload_(std::move(workload)), allocator_(std::move(allocator)) {
  std::vector<Description> descriptions;
  for (const fs::path& program : programs) {
    support::protect_input(program);
    Words argv = command_for(program, "--describe");
    add_flag(argv, "--profile", workload_.profile);
    add_flag(argv, "--benchmark_filter", workload_.filter);
    for (const std::string& set : workload_.sets) {
      argv.insert(argv.end(), {"--set", set});
    }
    const support::ProcessResult answer = launch({.argv = argv}, answer_timeout);
    if (answer.exited_with(static_cast<int>(ExitCode::bad_input))) {
      throw InputError(complaint(answer.err, program));
    }
    if (!answer.succeeded()) {
      throw std::runtime_error(fmt::format("{} {}", support::shell_line(argv), failure_text(answer)));
    }
    descriptions.push_back(parse_description(answer.out, program));
  }
  catalog_ = combine(descriptions, workload_);
}

void Suite::prepare_allocator_once() {
  const support::AllocatorSetup setup = support::prepare_allocator(support::parse_allocator_spec(allocator_));
  environment_ = without_benchmark_defaults(support::marked_environment(setup));
}

Words Suite::command_for(const fs::path& program, const std::string& job) const {
  Words argv{program, job};
  argv.insert(argv.end(), workload_.arguments.begin(), workload_.arguments.end());
  add_flag(argv, "--allocator", allocator_);
  add_min_time(argv, workload_);
  if (workload_.memory_limit) {
    argv.push_back(fmt::format("--memory-limit={}", *workload_.memory_limit));
  }
  return argv;
}

Words Suite::command(const CaseInfo& info) const {
  return command_for(info.program, fmt::format("--case={}", schema::short_name(info.name)));
}

Outcome Suite::measure(const CaseInfo& info) {
  Words argv = command(info);
  argv.emplace_back("--benchmark_format=json");
  const support::ProcessResult process = launch({argv, environment_}, timeout_of(info, workload_, 60s));
  // A program whose case failed or was skipped says why in its results, and then exits with this code.
  const bool explained = process.exited_with(static_cast<int>(ExitCode::failed));
  Outcome outcome = read_outcome(info, process, process.succeeded() || explained ? process.out : "");
  return explained && outcome.result.status == Status::measured ? failure(info, process) : outcome;
}

}  // namespace vmcost::tool
