#include "tool/results/folder.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <iostream>
#include <map>
#include <regex>

#include <fmt/format.h>

#include "support/text.hpp"

namespace vmcost::tool {
namespace {

namespace fs = std::filesystem;
using support::InputError;

/// Puts `run-9` before `run-10`.
bool precedes(const fs::path& a, const fs::path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; }

std::vector<fs::path> find_json_files(const fs::path& path) {
  if (std::error_code ignored; !fs::is_directory(path, ignored)) {
    return {path};
  }
  std::vector<fs::path> files;
  try {
    for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if ((entry->path().extension() == ".json" || entry->path().extension() == ".JSON") &&
                 entry->is_regular_file()) {
        files.push_back(entry->path());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("{}: cannot search it: {}", path.string(), error.code().message()));
  }
  std::ranges::sort(files, precedes);
  return files;
}

void put_in_order(std::vector<Run>& runs) {
  std::set<fs::path> seen;
  std::multimap<std::optional<Date>, Run> by_date;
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

/// The power of the thread count by which a version's figures differ from those of the versions before 1.9.0.
struct Convention {
  int real_time = 0;
  int rate_by_real_time = 0;
  int rate_by_cpu_time = 0;
  bool operator==(const Convention&) const = default;
};

/// 1.9.0 stopped dividing the time by the threads, which also divided the rates that rest on it. 1.9.5 multiplied every
/// rate by the threads. A file without a version is older than both, and a build without its tags calls itself 0.0.0.
std::optional<Convention> convention_of(const Run& run) {
  static const std::regex pattern(R"(v?([1-9]\d?)\.(\d{1,3})\.(\d{1,3}))");
  const std::string text = run.context.find("library_version").value_or("1.0.0").substr(0, 20);
  std::smatch parts;
  if (!std::regex_search(text, parts, pattern, std::regex_constants::match_continuous)) {
    return std::nullopt;
  }
  const std::array version{std::stoi(parts[1]), std::stoi(parts[2]), std::stoi(parts[3])};
  if (version < std::array{1, 9, 0}) {
    return Convention{};
  }
  return version < std::array{1, 9, 5} ? Convention{1, -1, 0} : Convention{1, 0, 1};
}

void scale(Samples& samples, double factor) {
  for (double& value : samples.values) {
    value *= factor;
  }
  if (auto& aggregates = samples.aggregates) {
    for (std::optional<double>* figure : {&aggregates->mean, &aggregates->median, &aggregates->stddev}) {
      *figure = *figure ? std::optional(**figure * factor) : std::nullopt;
    }
  }
}

void convert(CaseResult& entry, const Convention& from, const Convention& to) {
  const bool by_real_time =
      entry.name.find("/real_time") != std::string::npos || entry.name.find("/manual_time") != std::string::npos;
  const auto rate = by_real_time ? &Convention::rate_by_real_time : &Convention::rate_by_cpu_time;
  for (auto& [metric, samples] : entry.metrics) {
    const schema::Unit unit = entry.meaning(metric).unit;
    if (metric == real_time) {
      scale(samples, std::pow(entry.threads, to.real_time - from.real_time));
    } else if (unit == schema::Unit::per_second || unit == schema::Unit::bytes_per_second) {
      scale(samples, std::pow(entry.threads, to.*rate - from.*rate));
    }
  }
}

std::string library_of(const Run& run) {
  const auto version = run.context.find("library_version");
  return version ? fmt::format("Google Benchmark {:.40}", *version)
                 : "a Google Benchmark too old to record its version";
}

}  // namespace

void pass_over(const InputError& error) {
  std::cerr << "vmcost: passing over " << support::printable(error.what()) << '\n';
}

Found find_runs(const std::vector<std::string>& paths, const std::function<bool(const fs::path&)>& take_other) {
  Found found;
  for (const std::string& path : paths) {
    std::string lack = path + ": no result files (*.json) in this folder or below it";
    bool yields = false;
    for (const fs::path& file : find_json_files(path)) {
      try {
        found.runs.push_back(read_run(file));
        yields = true;
      } catch (const DamagedFile& error) {
        found.damaged.push_back(error);
        lack = error.what();
      } catch (const NotResults& error) {
        if (take_other && take_other(file)) {
          yields = true;
        } else if (file == path) {
          throw;
        } else {
          pass_over(error);
        }
      }
    }
    if (!yields) {
      throw InputError(lack);
    }
  }
  put_in_order(found.runs);
  return found;
}

std::vector<Run> read_runs(const std::vector<std::string>& paths, Damage damage) {
  Found found = find_runs(paths);
  if (damage == Damage::refused && !found.damaged.empty()) {
    throw InputError(found.damaged.front().what());
  }
  std::ranges::for_each(found.damaged, pass_over);
  return std::move(found.runs);
}

std::vector<std::string> align_libraries(std::span<Run> runs, const Run& model) {
  const auto is_threaded = [](const CaseResult& entry) { return entry.threads > 1; };
  const std::optional<Convention> to = convention_of(model);
  std::set<std::string> notes;
  for (Run& run : runs) {
    const std::optional<Convention> from = convention_of(run);
    if (from == to || std::ranges::none_of(run.cases, is_threaded)) {
      continue;
    }
    if (!from || !to) {
      notes.insert(fmt::format(
          "The results come from {} and from {}. These may scale the figures of threaded cases differently, by the "
          "number of threads, and vmcost cannot tell whether they do.",
          library_of(run), library_of(model)));
      continue;
    }
    for (CaseResult& entry : run.cases) {
      convert(entry, *from, *to);
    }
    notes.insert(
        fmt::format("The real_time and the rates of threaded cases were converted to the meaning that they have in {}, "
                    "from that in {}. A counter whose name does not show it to be a rate was left as it is.",
                    library_of(model), library_of(run)));
  }
  return {notes.begin(), notes.end()};
}

std::vector<fs::path> files_of(std::span<const Run> runs) {
  std::vector<fs::path> files(runs.size());
  std::ranges::transform(runs, files.begin(), &Run::file);
  return files;
}

std::set<std::string> metrics_in(std::span<const Run> runs) {
  std::set<std::string> metrics;
  for (const Run& run : runs) {
    for (const CaseResult& entry : run.cases) {
      for (const auto& [metric, samples] : entry.metrics) {
        metrics.insert(metric);
      }
    }
  }
  return metrics;
}

}  // namespace vmcost::tool
