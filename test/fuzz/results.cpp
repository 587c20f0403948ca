// Any bytes are refused with an InputError, or give a run that can be written, read again, compared and shown.
#include <algorithm>
#include <cmath>

#include "fuzzer.hpp"
#include "text/writers.hpp"
#include "tool/comparison/file.hpp"
#include "tool/comparison/stored.hpp"
#include "tool/results/read.hpp"
#include "tool/results/write.hpp"
#include "tool/views/comparison_view.hpp"

namespace vmcost::tool {
namespace {

using test::require;

void check_round_trip(const Run& run) {
  const Run again = parse_run(to_json(run), "again.json");
  for (const CaseResult& entry : run.cases) {
    // Half of a surrogate pair is read, but written as a replacement character.
    if (entry.name.find('\xed') != std::string::npos) {
      continue;
    }
    const CaseResult* copy = again.find(entry.name);
    require(copy != nullptr && copy->status == entry.status, "writing keeps every case and its status");
    for (const auto& [metric, samples] : entry.metrics) {
      require(samples.values.empty() == samples.aggregates.has_value(), "a metric has values or aggregates");
      require(std::isfinite(samples.typical()), "a metric's figure is finite");
    }
    if (const Samples* times = entry.find(real_time); times && !times->aggregates) {
      require(copy->find(real_time) != nullptr && copy->find(real_time)->values == times->values,
              "writing keeps times");
    }
  }
}

std::vector<Comparison> compare(const Run& before, const Run& after) {
  Criteria criteria{.threshold = 0.1, .confidence = 0.95};
  criteria.metrics.add("all");
  const ComparisonSet set = compare_stored({{before}}, {{after}}, criteria);
  require(to_terminal(describe(set)).find('\x1b') == std::string::npos, "no escape reaches the terminal");
  require(!to_markdown(describe(set)).empty() && !to_json(set).empty(), "every view has something to say");
  for (const Comparison& row : set.comparisons) {
    require(!std::isnan(row.ratio.value_or(1)), "a ratio is a number");
    require(!row.interval || row.interval->contains(row.ratio.value_or(-1)), "a ratio lies in its interval");
  }
  return set.comparisons;
}

void check(const Run& run) {
  run.context.time();
  check_round_trip(run);
  for (const Comparison& row : compare(run, run)) {
    require(row.verdict != Verdict::better && row.verdict != Verdict::worse, "a run does not differ from itself");
  }
  if (run.cases.size() > 1) {
    Run swapped = run;
    std::swap(swapped.cases[0].name, swapped.cases[1].name);
    compare(run, swapped);
  }
}

}  // namespace
}  // namespace vmcost::tool

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  vmcost::tool::Run run;
  try {
    run = vmcost::tool::parse_run(vmcost::test::text_of(data, size), "fuzz.json");
  } catch (const vmcost::support::InputError&) {
    return 0;
  }
  vmcost::tool::check(run);
  return 0;
}
