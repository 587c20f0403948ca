#include "tool/runner/plan.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "support/exit_code.hpp"

namespace vmcost::tool {
namespace {

using support::InputError;

void add_lane(Plan& plan, const std::string& spec, Catalog catalog) {
  const std::string label = catalog.context.find("allocator_label").value_or("");
  if (label.empty() || label.find('/') != std::string::npos) {
    throw std::runtime_error(fmt::format("the benchmark programs give '{}' no label that can name a file", spec));
  }
  if (const auto twin = std::ranges::find(plan.lanes, label, &Lane::label); twin != plan.lanes.end()) {
    throw InputError(fmt::format("--allocator: '{}' and '{}' would both be labelled '{}'; name one with LABEL=SPEC",
                                 twin->spec, spec, label));
  }
  if (!plan.lanes.empty() &&
      !std::ranges::equal(catalog.cases, plan.catalog().cases, {}, &CaseInfo::name, &CaseInfo::name)) {
    throw std::runtime_error(fmt::format("the benchmark programs list other cases under '{}'", spec));
  }
  plan.lanes.push_back({spec, label, std::move(catalog)});
}

}  // namespace

CaseRequest Plan::request(std::size_t lane, std::size_t case_index) const {
  return {.info = lanes[lane].catalog.cases[case_index],
          .selection = settings.selection,
          .allocator = lanes[lane].spec,
          .timeout = settings.timeout};
}

std::chrono::duration<double> Plan::estimate() const {
  std::chrono::duration<double> round{};
  for (const Lane& lane : lanes) {
    for (const CaseInfo& info : lane.catalog.cases) {
      round += info.skipped ? std::chrono::seconds(0) : info.estimate;
    }
  }
  return round * settings.rounds;
}

std::uint64_t Plan::peak_memory() const {
  std::uint64_t peak = 0;
  for (const Lane& lane : lanes) {
    for (const CaseInfo& info : lane.catalog.cases) {
      peak = info.skipped ? peak : std::max(peak, info.memory_bytes);
    }
  }
  return peak;
}

Plan make_plan(const std::vector<std::filesystem::path>& programs, const RunSettings& settings,
               const Launcher& launch) {
  Plan plan{.settings = settings};
  const auto add = [&](const std::string& spec) {
    add_lane(plan, spec, describe_suite(programs, settings.selection, spec, launch));
  };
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

}  // namespace vmcost::tool
