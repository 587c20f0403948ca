#include "tool/subjects/any_command.hpp"

#include <sys/utsname.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include "schema/command.hpp"
#include "support/exit_code.hpp"
#include "support/own_files.hpp"
#include "support/program_file.hpp"
#include "support/text.hpp"
#include "tool/results/read.hpp"
#include "tool/subjects/launch.hpp"
#include "tool/watch/stall_meter.hpp"
#include "vmcost/os/affinity.hpp"

namespace vmcost::tool {
namespace {

using namespace std::chrono_literals;
using support::InputError;
using support::ProcessResult;

Context machine_context() {
  Context context;
  context.set("vmcost_format", std::to_string(result_format));
  if (utsname system{}; uname(&system) == 0) {
    context.set("host_name", system.nodename);
    context.set("kernel", system.release);
  }
  context.set("date", fmt::format("{:%FT%T}+00:00", fmt::gmtime(std::time(nullptr))));
  context.set("usable_cpus", std::to_string(allowed_cpus().size()));
  return context;
}

std::string last_output(std::string_view output) {
  constexpr std::size_t most_bytes = 600;
  constexpr std::ptrdiff_t most_lines = 5;
  Words lines = support::split(output.substr(output.size() - std::min(output.size(), most_bytes)), '\n');
  std::erase(lines, "");
  if (lines.empty()) {
    return " and printed nothing";
  }
  return fmt::format("; its last output was: {}",
                     fmt::join(lines.end() - std::min(std::ssize(lines), most_lines), lines.end(), " | "));
}

void set(CaseResult& result, std::string_view counter, std::int64_t value) {
  result.metrics[std::string(counter)].add(0, static_cast<double>(value));
}

}  // namespace

AnyCommand::AnyCommand(Workload workload, const std::string& allocator)
    : workload_(std::move(workload)),
      program_(support::find_program(workload_.arguments.at(0))),
      preloading_(allocator, program_),
      catalog_{.context = machine_context(), .cases = {{.name = support::shell_line(workload_.arguments)}}} {
  if (!workload_.filter.empty() || !workload_.sets.empty() || !workload_.profile.empty() || workload_.memory_limit ||
      workload_.min_time) {
    throw InputError(
        "--filter, --set, --profile, --min-time and --memory-limit are for benchmarks, and do nothing to a command; "
        "name a benchmark program with --binary");
  }
}

Outcome AnyCommand::measure(const CaseInfo& info) {
  const auto once = workload_.with_stall ? &AnyCommand::run_with_bystander : &AnyCommand::run;
  if (std::exchange(is_verified_, true)) {
    return (this->*once)(info, preloading_.environment());
  }
  const MemoryFile report;
  Outcome outcome = (this->*once)(info, preloading_.with_probe(report));
  if (outcome.result.status == Status::measured) {
    preloading_.verify_command(report, outcome.context);
  }
  return outcome;
}

Outcome AnyCommand::run_with_bystander(const CaseInfo& info, const support::EnvironmentChanges& environment) const {
  const watch::StallMeter meter;
  Outcome outcome = run(info, meter.added_to(environment));
  if (const auto stall = meter.longest(); stall && outcome.result.status == Status::measured) {
    set(outcome.result, schema::command::stall, stall->count());
  }
  return outcome;
}

Outcome AnyCommand::run(const CaseInfo& info, const support::EnvironmentChanges& environment) const {
  const ProcessResult command =
      launch({.argv = workload_.arguments, .environment = environment, .role = support::Role::measured},
             timeout_of(info, workload_, 300s));
  Outcome outcome{.result = {.name = info.name}, .elapsed = command.elapsed};
  if (!command.succeeded()) {
    outcome.result.status = Status::error;
    outcome.result.reason = fmt::format("the command {}{}", command.ending(), last_output(command.out));
    return outcome;
  }
  set(outcome.result, real_time, command.elapsed.count());
  set(outcome.result, schema::command::user_time, command.usage.user_ns);
  set(outcome.result, schema::command::system_time, command.usage.system_ns);
  set(outcome.result, schema::command::peak_memory, command.usage.peak_rss_bytes);
  set(outcome.result, schema::command::faults, command.usage.faults);
  return outcome;
}

}  // namespace vmcost::tool
