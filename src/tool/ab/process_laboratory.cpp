#include "tool/ab/process_laboratory.hpp"

#include <iostream>

#include <fmt/format.h>

#include "support/interrupt.hpp"
#include "tool/ab/probe.hpp"
#include "tool/runner/case_process.hpp"

namespace vmcost::tool {

ProcessLaboratory::ProcessLaboratory(const std::vector<Side>& sides, Selection selection,
                                     std::optional<std::chrono::nanoseconds> timeout, Clock::time_point start)
    : sides_(sides),
      selection_(std::move(selection)),
      timeout_(timeout),
      start_(start),
      progress_(std::cerr),
      contexts_(sides.size()) {}

std::optional<Case> ProcessLaboratory::measure(const std::string& name, std::size_t side) {
  const Side& subject = sides_.at(side);
  const CaseInfo* info = subject.find(name);
  if (!info) {
    return std::nullopt;
  }
  if (info->skipped) {
    return Case{.name = name, .status = Status::skipped, .reason = *info->skipped};
  }
  CaseRequest request{.info = *info, .selection = selection_, .timeout = timeout_};
  // vmcost's programs verify their allocator themselves. Others carry the probe, but only in each case's first round.
  std::optional<Probe> probe;
  if (subject.setup) {
    request.environment = subject.setup->environment;
    if (verified_.insert(info).second) {
      request.environment = probe.emplace().added_to(request.environment);
    }
  } else if (subject.allocator) {
    request.allocator = subject.allocator->text;
  }

  CaseOutcome outcome = run_case(request);
  if (outcome.interrupted || support::interrupted()) {
    throw Interruption();
  }
  if (probe && subject.allocator && subject.setup && outcome.result.status != Status::error) {
    const AllocatorInfo found = probe->verify(info->program, *subject.allocator, subject.setup->library);
    outcome.context.set("allocator", found.name);
    outcome.context.set("allocator_version", found.version);
    outcome.context.set("allocator_path", found.path);
    outcome.context.set("allocator_options", support::options_text(subject.allocator->options));
  }
  contexts_[side].values.merge(outcome.context.values);
  return std::move(outcome.result);
}

void ProcessLaboratory::planned(const Demand& demand, Seconds budget) {
  cases_ = demand.cases;
  progress_.say(plan_text(demand, budget));
}

void ProcessLaboratory::progressed(std::size_t open_cases, Seconds budget) {
  progress_.show(fmt::format("{} of {} settled", cases_ - open_cases, cases_), "", elapsed(), budget - elapsed());
}

}  // namespace vmcost::tool
