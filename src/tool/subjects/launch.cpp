#include "tool/subjects/launch.hpp"

#include <sys/mman.h>

#include <algorithm>

#include <fmt/format.h>

#include "os/check.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "tool/results/read.hpp"

namespace vmcost::tool {

using namespace std::chrono_literals;
using support::ProcessResult;

MemoryFile::MemoryFile() : file_(memfd_create("vmcost", 0)) {
  if (!file_) {
    detail::throw_errno("memfd_create");
  }
}

std::string MemoryFile::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), file_.descriptor()); }

std::chrono::nanoseconds timeout_of(const CaseInfo& info, const Workload& workload, Seconds slack) {
  const Seconds expected = std::max<Seconds>(info.estimate, workload.min_time.value_or(0s));
  const Seconds generous = std::min<Seconds>(slack + 20 * expected, 24h * 365);
  return workload.timeout.value_or(std::chrono::duration_cast<std::chrono::nanoseconds>(generous));
}

ProcessResult launch(const support::ProcessSpec& spec, std::chrono::nanoseconds timeout) {
  if (!support::interrupted()) {
    ProcessResult process = support::run_process(spec, timeout);
    // A signal that was sent to every process may reach the child first, which is no failure of its case.
    if (process.succeeded() || !support::interrupted()) {
      return process;
    }
  }
  throw Interruption();
}

std::string failure_text(const ProcessResult& process) {
  constexpr std::size_t longest = 400;
  // Google Benchmark warns about the machine on every start, which says nothing about a failure.
  Words lines = support::split(process.err, '\n');
  std::erase_if(lines, [](const std::string& line) { return line.empty() || line.starts_with("***WARNING***"); });
  return lines.empty() ? process.ending() : process.ending() + ": " + lines.back().substr(0, longest);
}

Outcome failure(const CaseInfo& info, const ProcessResult& process) {
  const std::string reason = (process.succeeded() ? "gave no result for the case and " : "") + failure_text(process);
  return {.result = {.name = info.name, .status = Status::error, .reason = reason}, .elapsed = process.elapsed};
}

void add_flag(Words& argv, std::string_view name, const std::string& value) {
  if (!value.empty()) {
    argv.push_back(fmt::format("{}={}", name, value));
  }
}

void add_min_time(Words& argv, const Workload& workload) {
  if (workload.min_time) {
    // Bare seconds are the one spelling that every version of Google Benchmark takes.
    std::string& flag = argv.emplace_back(fmt::format("--benchmark_min_time={:.9f}", *workload.min_time / 1.0s));
    flag.erase(std::max(flag.find_last_not_of('0'), flag.find('.') + 1) + 1);
  }
}

support::EnvironmentChanges without_benchmark_defaults(support::EnvironmentChanges changes) {
  for (const char* name : {"BENCHMARK_OUT", "BENCHMARK_FILTER", "BENCHMARK_REPETITIONS", "BENCHMARK_LIST_TESTS",
                           "BENCHMARK_DRY_RUN", "BENCHMARK_REPORT_AGGREGATES_ONLY", "BENCHMARK_FORMAT"}) {
    changes[name] = std::nullopt;
  }
  return changes;
}

Outcome read_outcome(const CaseInfo& info, const ProcessResult& process, const std::string& json) {
  try {
    Run run = json.empty() ? Run() : parse_run(json, "its output");
    const CaseResult* found = run.find(info.name);
    return found ? Outcome{*found, std::move(run.context), process.elapsed} : failure(info, process);
  } catch (const std::runtime_error& error) {
    return {.result = {.name = info.name, .status = Status::error, .reason = error.what()}, .elapsed = process.elapsed};
  }
}

}  // namespace vmcost::tool
