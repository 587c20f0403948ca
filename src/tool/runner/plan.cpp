#include "tool/runner/plan.hpp"

#include <algorithm>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "support/allocator_spec.hpp"
#include "support/exit_code.hpp"
#include "support/units.hpp"
#include "tool/results/conditions.hpp"
#include "tool/runner/rounds.hpp"

namespace vmcost::tool {
namespace {

using support::InputError;

void add_lane(Plan& plan, const std::string& spec, const SubjectMaker& make_subject) {
  const std::string label = support::parse_allocator_spec(spec).label;
  if (const auto twin = std::ranges::find(plan.lanes, label, &Side::label); twin != plan.lanes.end()) {
    throw InputError(fmt::format("--allocator: '{}' and '{}' would both be labelled '{}'; name one with LABEL=SPEC",
                                 twin->allocator, spec, label));
  }
  plan.lanes.push_back({label, spec, make_subject(spec)});
  if (!std::ranges::equal(plan.lanes.back().catalog().cases, plan.catalog().cases, {}, &CaseInfo::name,
                          &CaseInfo::name)) {
    plan.lanes.pop_back();
    throw std::runtime_error(fmt::format("the benchmark programs list other cases under '{}'", spec));
  }
}

Context context_of(Context context, const RunSettings& settings, const std::string& date) {
  context.values.erase("executable");  // The rows come from several.
  context.set("date", date);
  context.set("rounds", std::to_string(settings.rounds));
  if (settings.workload.min_time) {
    context.set("min_time", support::exact_duration(*settings.workload.min_time));
  }
  for (const auto& [key, value] : settings.labels) {
    context.set("label." + key, value);
  }
  return context;
}

/// Only a process that measures adds Google Benchmark's own entries, such as the host's name and its caches.
void borrow_context(Context& context, const Context& source) {
  std::ranges::copy_if(source.values, std::inserter(context.values, context.values.end()),
                       [](const auto& entry) { return !entry.first.starts_with("allocator"); });
}

std::vector<Run> runs_of(const Plan& plan, const std::vector<Trial>& trials, const std::string& date,
                         bool is_complete) {
  std::vector<Run> runs;
  for (std::size_t lane = 0; lane < plan.lanes.size(); ++lane) {
    Run& run = runs.emplace_back(Run{.context = context_of(plan.lanes[lane].context, plan.settings, date)});
    if (!is_complete) {
      run.context.set(incomplete_key, "true");
    }
    for (std::size_t index = 0; index < trials.size(); ++index) {
      const std::size_t source = plan.measuring_lane(lane, index);
      if (const CaseResult* result = trials[index].result(source)) {
        run.cases.push_back(*result);
      }
      if (source != lane && !run.context.find(shared_key)) {
        borrow_context(run.context, runs[source].context);
        run.context.set(shared_key, plan.lanes[source].label);
      }
    }
  }
  return runs;
}

}  // namespace

std::size_t Plan::measuring_lane(std::size_t lane, std::size_t case_index) const {
  return settings.allocators.empty() && !catalog().cases[case_index].uses_allocator ? 0 : lane;
}

Seconds Plan::estimate() const {
  Seconds round{};
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    for (std::size_t index = 0; index < catalog().cases.size(); ++index) {
      const CaseInfo& info = lanes[lane].catalog().cases[index];
      round += info.skipped || measuring_lane(lane, index) != lane ? Seconds(0) : info.estimate;
    }
  }
  return round * settings.rounds;
}

std::uint64_t Plan::peak_memory() const {
  std::uint64_t peak = 0;
  for (const Side& lane : lanes) {
    for (const CaseInfo& info : lane.catalog().cases) {
      peak = info.skipped ? peak : std::max(peak, info.memory_bytes);
    }
  }
  return peak;
}

Plan make_plan(const RunSettings& settings, const SubjectMaker& make_subject) {
  Plan plan{.settings = settings};
  const auto add = [&](const std::string& spec) { add_lane(plan, spec, make_subject); };
  if (!settings.allocators.empty()) {
    std::ranges::for_each(settings.allocators, add);
    return plan;
  }
  // Once glibc has passed, the other flags are known to be good, so a further error can only be the allocator's.
  add("glibc");
  for (const char* spec : {"jemalloc", "mimalloc"}) {
    try {
      add(spec);
    } catch (const std::runtime_error& error) {
      plan.left_out.push_back({spec, error.what()});
    }
  }
  return plan;
}

std::vector<Run> run_rounds(Plan& plan, const RoundEvents& events) {
  const std::string date = fmt::format("{:%FT%T}+00:00", fmt::gmtime(std::time(nullptr)));
  std::vector<Trial> trials;
  for (std::size_t index = 0; index < plan.catalog().cases.size(); ++index) {
    Trial& trial = trials.emplace_back(make_trial(plan.catalog().cases[index].name, plan.lanes));
    std::erase_if(trial.players, [&](std::size_t lane) { return plan.measuring_lane(lane, index) != lane; });
  }
  const Seconds whole = plan.estimate();
  std::size_t round = 0;
  Seconds elapsed{};
  Seconds estimated{};
  const auto claim = [&](std::size_t trial) {
    const std::size_t played = trials[trial].rounds;
    return played < plan.settings.rounds ? Schedule::Claim({played, {}}) : std::nullopt;
  };
  const auto measure = [&](const Trial& trial, Side& lane, const CaseInfo& info) {
    if (std::exchange(round, trial.rounds) < trial.rounds) {
      events.checkpoint(runs_of(plan, trials, date, false));
    }
    // What is left is scaled by how good the estimates have proved. The few seconds keep one case from swaying that.
    const Step step{round, lane, info, elapsed,
                    (whole - estimated) * ((elapsed + Seconds(3)) / (estimated + Seconds(3)))};
    events.starting(step);
    Outcome outcome = lane.measure(info);
    elapsed += outcome.elapsed;
    estimated += info.estimate;
    if (outcome.result.status == Status::error) {
      events.failed(step, outcome.result.reason);
    }
    return outcome;
  };
  try {
    std::mt19937_64 random(std::random_device{}());
    play_rounds(trials, plan.lanes, {claim, measure}, random);
    return runs_of(plan, trials, date, true);
  } catch (const Interruption&) {
    return runs_of(plan, trials, date, false);
  }
}

}  // namespace vmcost::tool
