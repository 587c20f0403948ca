#include "tool/commands/inputs.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "support/output_file.hpp"
#include "tool/results/read.hpp"

namespace vmcost::tool {

namespace fs = std::filesystem;

void put_in_order(std::vector<Run>& runs) {
  std::set<fs::path> seen;
  std::multimap<decltype(Context().time()), Run> by_date;
  for (Run& run : runs) {
    std::error_code error;
    if (const fs::path file = fs::canonical(run.file, error); error || seen.insert(file).second) {
      const auto date = run.context.time();
      by_date.emplace(date, std::move(run));
    }
  }
  runs.clear();
  for (auto& [date, run] : by_date) {
    runs.push_back(std::move(run));
  }
}

std::vector<Run> read_all_runs(const std::vector<std::string>& paths) {
  std::vector<Run> runs;
  for (const std::string& path : paths) {
    std::ranges::move(read_runs(path), std::back_inserter(runs));
  }
  put_in_order(runs);
  return runs;
}

std::vector<fs::path> files_of(const std::vector<Run>& runs) {
  std::vector<fs::path> files(runs.size());
  std::ranges::transform(runs, files.begin(), &Run::file);
  return files;
}

std::set<std::string> metrics_in(const std::vector<Run>& runs) {
  std::set<std::string> metrics;
  for (const Run& run : runs) {
    for (const Case& entry : run.cases) {
      for (const auto& [metric, samples] : entry.metrics) {
        metrics.insert(metric);
      }
    }
  }
  return metrics;
}

void check_output(std::string_view flag, const fs::path& output, const std::vector<fs::path>& inputs) {
  for (const fs::path& input : inputs) {
    if (std::error_code ignored; fs::equivalent(input, output, ignored)) {
      throw support::InputError(fmt::format("{}: {} is one of the inputs, and would be lost", flag, output.string()));
    }
  }
  support::check_writable(output);
}

}  // namespace vmcost::tool
