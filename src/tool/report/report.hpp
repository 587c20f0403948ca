// What a report shows, chosen from the files that it was given.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "text/document.hpp"
#include "tool/comparison/comparison.hpp"
#include "tool/findings/rows.hpp"
#include "tool/results/run.hpp"
#include "tool/watch/observation.hpp"
#include "vmcost/names.hpp"

namespace vmcost::tool {

/// Files of one program on one machine may be its runs in time, or rivals such as one file for each allocator.
enum class Arrangement { sides, history };

constexpr std::array<Named<Arrangement>, 2> names(Arrangement /*tag*/) {
  return {{{Arrangement::sides, "sides", "every file stands beside the others"},
           {Arrangement::history, "history", "the files are plotted over time, and the latest is shown in full"}}};
}

struct ComparisonFile {
  std::filesystem::path file;
  ComparisonSet set;
};

struct WatchFile {
  std::filesystem::path file;
  watch::Observation seen;
};

struct ReportInputs {
  /// Oldest first.
  std::vector<Run> runs;
  std::vector<ComparisonFile> comparisons;
  std::vector<WatchFile> watches;
  /// If it is empty, one is made up from the runs.
  std::string title;
  /// If it is absent, it is guessed.
  std::optional<Arrangement> arrangement;
};

struct Section {
  std::string id;
  std::string title;
  Document body;
};

/// It points into its own runs, and so stays where it was made.
struct Report {
  explicit Report(ReportInputs inputs);
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;

  std::string title;
  std::vector<Run> runs;
  /// The runs that stand side by side, under names that differ. Earlier runs appear only over time.
  std::vector<NamedRun> shown;
  Rows rows;
  /// What stands for each host name, which a page must not give away.
  std::map<std::string, std::string> aliases;
  /// Says what was guessed about the files, and how to overrule that. Empty if nothing was.
  std::string guess;

  /// A page opens with these, and a terminal ends with them.
  std::vector<Section> scorecards;
  std::vector<Section> sections;
  /// The last machine's findings, for one screen.
  Document brief;
};

}  // namespace vmcost::tool
