// Reads many runs as one set: finds them below folders, puts them in order, and gives their figures one meaning.
#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "tool/results/read.hpp"

namespace vmcost::tool {

struct Found {
  /// Oldest first, and otherwise as given. A file that was named twice is here once.
  std::vector<Run> runs;
  std::vector<DamagedFile> damaged;
};

/// Reads files, and the `*.json` files at any depth below folders, without hidden ones. JSON of another kind goes to
/// `take_other`. If that declines it, it is passed over with a line on standard error, unless it was named itself.
/// Throws InputError for a path that yields nothing but damage.
Found find_runs(const std::vector<std::string>& paths,
                const std::function<bool(const std::filesystem::path&)>& take_other = {});

/// Says on standard error that the file is left out. A job that crashed long ago must not block a history for good.
void pass_over(const support::InputError& error);

enum class Damage { refused, passed_over };

/// At least one run.
std::vector<Run> read_runs(const std::vector<std::string>& paths, Damage damage = Damage::refused);

/// Google Benchmark has twice changed what it reports for a benchmark of several threads. This rescales the times and
/// rates of such cases to what the library of `model` would have reported, so that only a change of the program shows
/// as one. `model` may be one of `runs`. Returns a sentence for each version that differed.
std::vector<std::string> align_libraries(std::span<Run> runs, const Run& model);

std::vector<std::filesystem::path> files_of(std::span<const Run> runs);
std::set<std::string> metrics_in(std::span<const Run> runs);

}  // namespace vmcost::tool
