#include "tool/subjects/any_command.hpp"

#include <sys/utsname.h>

#include <algorithm>

#include <fmt/chrono.h>

#include "os/words.hpp"
#include "schema/command.hpp"
#include "support/exit_code.hpp"
#include "support/interrupt.hpp"
#include "support/program_file.hpp"
#include "support/units.hpp"
#include "tool/results/read.hpp"
#include "tool/watch/stall_meter.hpp"
#include "vmcost/os/affinity.hpp"

namespace vmcost::tool {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;
using support::InputError;
using support::ProcessResult;
using support::Role;

/// The reason why a run says nothing about its side.
struct FailedRun : std::runtime_error {
  using std::runtime_error::runtime_error;
};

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

void record(CaseResult& result, std::string_view counter, std::optional<double> value) {
  if (value) {
    result.metrics[std::string(counter)].add(0, *value);
  }
}

void record_usage(CaseResult& result, const supervisor::Usage& usage) {
  record(result, schema::command::user_time, static_cast<double>(usage.user_ns));
  record(result, schema::command::system_time, static_cast<double>(usage.system_ns));
  record(result, schema::command::peak_memory, static_cast<double>(usage.peak_rss_bytes));
  record(result, schema::command::faults, static_cast<double>(usage.faults));
}

/// One process of a run, with its output.
struct Part {
  Part(std::string called, const Words& argv, const support::EnvironmentChanges& environment = {},
       std::vector<PrintedFigure>* figures = nullptr, Role role = Role::measured) try
      : name(std::move(called)),
        output(figures),
        process({.argv = argv, .environment = environment, .role = role, .on_output = [this](std::string_view piece) {
                   output.read(piece);
                 }}) {
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }

  [[noreturn]] void fail(const std::string& what) const {
    // A signal that was sent to every process may reach the child first, which is no failure of its side.
    if (support::interrupted()) {
      throw Interruption();
    }
    throw FailedRun(fmt::format("{} {}{}", name, what, output.last_lines()));
  }

  /// Waits for its success, and records its time and its figures.
  ProcessResult finish(nanoseconds timeout, CaseResult& result) {
    const ProcessResult ended = process.wait(timeout);
    if (!ended.succeeded()) {
      fail(ended.ending() + (ended.end == ProcessResult::End::timed_out ? " (--timeout sets the limit)" : ""));
    }
    try {
      output.add_figures(result);
    } catch (const std::runtime_error& error) {
      fail(error.what());
    }
    record(result, real_time, static_cast<double>(ended.elapsed.count()));
    return ended;
  }

  void require_running(std::string_view when) {
    if (process.ends_within(0s)) {
      fail(fmt::format("{} {}", process.wait().ending(), when));
    }
  }

  std::string name;
  OutputReader output;
  support::Process process;
};

/// Samples the memory of `measured` for as long as both it and `work` run, which may be one and the same.
Footprint sample_during(support::Process& work, support::Process& measured, nanoseconds timeout) {
  Footprint footprint;
  support::Process* const beside = &work == &measured ? nullptr : &measured;
  for (nanoseconds pause = 2ms; !work.ends_within(pause, beside) && !measured.ends_within(0s) &&
                                !support::interrupted() && work.age() < timeout;) {
    pause = footprint.sample(measured);
  }
  return footprint;
}

void await_readiness(Part& server, const std::string& test, nanoseconds timeout) {
  constexpr int not_found = 127;
  while (!test.empty()) {
    Part ready("--ready", in_shell(test));
    ready.process.ends_within(timeout - server.process.age(), &server.process);
    const ProcessResult answer = ready.process.wait(0s);
    if (answer.succeeded()) {
      return;
    }
    if (answer.exited_with(not_found) || answer.end == ProcessResult::End::wanted_terminal) {
      ready.fail(answer.ending());
    }
    server.process.ends_within(20ms);
    server.require_running("before it was ready");
    if (server.process.age() >= timeout || support::interrupted()) {
      server.fail(fmt::format(
          "was not ready after {} (--timeout sets the limit). The last --ready {}{}. The server was still running",
          support::exact_duration(timeout), answer.ending(), ready.output.last_lines()));
    }
  }
}

bool ignores_sigterm(pid_t process) {
  const std::string status = detail::File::for_reading(fmt::format("/proc/{}/status", process)).contents().value_or("");
  const auto ignored = detail::to_number(detail::keyed_text(status, "SigIgn").value_or(""), 16);
  return ((ignored.value_or(0) >> (SIGTERM - 1)) & 1U) != 0;
}

/// A database that is killed must recover when it next starts, so a server gets time to end in good order.
ProcessResult stop(support::Process& server, nanoseconds patience) {
  if (!std::ranges::all_of(server.descendants(), ignores_sigterm)) {
    server.ask_to_stop();
    server.ends_within(patience);
  }
  return server.wait(0s);
}

}  // namespace

AnyCommand::AnyCommand(Workload workload, const std::string& allocator, std::shared_ptr<Job> job)
    : workload_(std::move(workload)),
      job_(std::move(job)),
      preloading_(allocator, support::find_program(workload_.arguments.at(0))),
      catalog_{.context = machine_context(), .cases = {{.name = job_->name}}} {
  if (!workload_.filter.empty() || !workload_.sets.empty() || !workload_.profile.empty() || workload_.memory_limit ||
      workload_.min_time) {
    throw InputError(
        "--filter, --set, --profile, --min-time and --memory-limit are for benchmarks, and do nothing to a command; "
        "name a benchmark program with --binary");
  }
}

Outcome AnyCommand::measure(const CaseInfo& info) try {
  const bool is_first = !std::exchange(is_warm_, true);
  const MemoryFile report;
  support::EnvironmentChanges environment = is_first ? preloading_.with_probe(report) : preloading_.environment();
  std::optional<watch::StallMeter> meter;
  if (job_->with_stall) {
    environment = meter.emplace().added_to(environment);
  }
  const auto start = std::chrono::steady_clock::now();
  Outcome outcome{.result = {.name = info.name}};
  const Footprint footprint =
      job_->load.empty() ? run(environment, outcome.result) : serve(environment, outcome.result);
  outcome.elapsed = std::chrono::steady_clock::now() - start;
  if (is_first) {
    preloading_.verify(report, footprint.main_program(), outcome.context);
    job_->is_long_enough = job_->is_long_enough && outcome.result.typical(real_time) >= nanoseconds(100ms).count();
  }
  if (job_->is_long_enough) {
    record(outcome.result, schema::command::mean_memory, footprint.mean_bytes());
  }
  if (meter) {
    const auto stall = meter->longest();
    if (!stall) {
      throw FailedRun("the stall could not be measured. " + meter->why_unmeasured());
    }
    record(outcome.result, schema::command::stall, static_cast<double>(stall->count()));
  }
  return outcome;
} catch (const FailedRun& failure) {
  return {.result = {.name = info.name, .status = Status::error, .reason = failure.what()}};
}

Footprint AnyCommand::run(const support::EnvironmentChanges& environment, CaseResult& result) const {
  const nanoseconds timeout = workload_.timeout.value_or(300s);
  Part command("the command", workload_.arguments, environment, &job_->figures);
  Footprint footprint = sample_during(command.process, command.process, timeout);
  record_usage(result, command.finish(timeout, result).usage);
  return footprint;
}

Footprint AnyCommand::serve(const support::EnvironmentChanges& environment, CaseResult& result) const {
  const nanoseconds timeout = workload_.timeout.value_or(300s);
  const nanoseconds patience = std::min<nanoseconds>(timeout, 5s);
  Part server("the server", workload_.arguments, environment, nullptr, Role::server);
  try {
    await_readiness(server, job_->ready, workload_.start_timeout.value_or(30s));
    Part load("the load", in_shell(job_->load), {}, &job_->figures);
    Footprint footprint = sample_during(load.process, server.process, timeout);
    server.require_running("under its load");
    try {
      load.finish(timeout, result);
    } catch (const FailedRun&) {
      // A load that fails with its server may end first, and is then not the cause.
      server.process.ends_within(100ms);
      server.require_running("under its load");
      throw;
    }
    footprint.sample(server.process);
    record(result, schema::command::end_memory, exact_resident_bytes(server.process));
    server.require_running("under its load");
    record_usage(result, stop(server.process, patience).usage);
    return footprint;
  } catch (...) {
    stop(server.process, patience);
    throw;
  }
}

}  // namespace vmcost::tool
