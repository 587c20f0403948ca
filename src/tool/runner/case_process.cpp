#include "tool/runner/case_process.hpp"

#include <sys/mman.h>

#include <algorithm>

#include <fmt/format.h>

#include "os/check.hpp"
#include "support/exit_code.hpp"
#include "tool/results/case_name.hpp"
#include "tool/results/decode.hpp"
#include "tool/results/read.hpp"
#include "tool/runner/programs.hpp"

namespace vmcost::tool {
namespace {

using namespace std::chrono_literals;
using support::ProcessResult;
using Seconds = std::chrono::duration<double>;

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

std::chrono::nanoseconds timeout_of(const CaseRequest& request) {
  const Seconds expected = std::max<Seconds>(request.info.estimate, request.selection.min_time.value_or(0s));
  const Seconds generous = std::min<Seconds>((request.info.foreign ? 300s : 60s) + 20 * expected, 24h * 365);
  return request.timeout.value_or(std::chrono::duration_cast<std::chrono::nanoseconds>(generous));
}

/// The result's `out` is the program's JSON.
ProcessResult launch_case(const CaseRequest& request, const Launcher& launch) {
  // Google Benchmark takes defaults from the environment, which must not redirect or repeat this run.
  support::ProcessSpec spec{.argv = case_command(request), .environment = request.environment};
  for (const char* name : {"BENCHMARK_OUT", "BENCHMARK_FILTER", "BENCHMARK_REPETITIONS", "BENCHMARK_LIST_TESTS",
                           "BENCHMARK_DRY_RUN", "BENCHMARK_REPORT_AGGREGATES_ONLY"}) {
    spec.environment[name] = std::nullopt;
  }
  if (!request.info.foreign) {
    spec.argv.emplace_back("--benchmark_format=json");
    return launch(spec, timeout_of(request));
  }
  // Other programs may print what they like, so their JSON goes to an inherited file that has no name to leave behind.
  const detail::File file(memfd_create("vmcost-result", 0));
  if (!file) {
    detail::throw_errno("memfd_create");
  }
  const std::string path = fmt::format("/proc/self/fd/{}", file.descriptor());
  spec.argv.insert(spec.argv.end(), {"--benchmark_out=" + path, "--benchmark_out_format=json"});
  ProcessResult process = launch(spec, timeout_of(request));
  process.out = read_bytes(path);
  return process;
}

/// Throws std::runtime_error with the reason if the process gave no usable result.
CaseOutcome read_outcome(const CaseInfo& info, const ProcessResult& process) {
  const bool explained = !info.foreign && process.exited_with(static_cast<int>(support::ExitCode::failed));
  if (process.out.empty() || (!process.succeeded() && !explained)) {
    throw std::runtime_error(process.succeeded() ? "wrote no result and " + failure_text(process)
                                                 : failure_text(process));
  }
  Run run = parse_run(process.out, "its output");
  const Case* found = run.find(info.name);
  if (found == nullptr || (explained && found->status == Status::measured)) {
    throw std::runtime_error("gave no result for the case and " + failure_text(process));
  }
  return {.result = *found, .context = std::move(run.context)};
}

}  // namespace

std::vector<std::string> case_command(const CaseRequest& request) {
  const CaseInfo& info = request.info;
  std::vector<std::string> argv{info.program};
  if (info.foreign) {
    argv.push_back("--benchmark_filter=" + exact_filter(info.name));
  } else {
    argv.push_back(fmt::format("--case={}", short_name(info.name)));
    if (!request.allocator.empty()) {
      argv.push_back("--allocator=" + request.allocator);
    }
  }
  std::ranges::move(limit_flags(request.selection, info.foreign), std::back_inserter(argv));
  return argv;
}

CaseOutcome run_case(const CaseRequest& request, const Launcher& launch) {
  ProcessResult process;
  CaseOutcome outcome;
  try {
    process = launch_case(request, launch);
    outcome = read_outcome(request.info, process);
  } catch (const std::runtime_error& error) {
    outcome.result = {.name = request.info.name, .status = Status::error, .reason = error.what()};
  }
  outcome.elapsed = process.elapsed;
  outcome.interrupted = process.end == ProcessResult::End::interrupted;
  return outcome;
}

}  // namespace vmcost::tool
