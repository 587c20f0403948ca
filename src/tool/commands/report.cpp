#include <algorithm>
#include <iostream>

#include "support/output_file.hpp"
#include "text/terminal_text.hpp"
#include "text/writers.hpp"
#include "tool/commands/command.hpp"
#include "tool/comparison/file.hpp"
#include "tool/report/page.hpp"
#include "tool/results/folder.hpp"
#include "tool/watch/observation_file.hpp"

namespace vmcost::tool {
namespace {

namespace fs = std::filesystem;

struct Inputs {
  std::vector<Run> runs;
  std::vector<ComparisonFile> comparisons;
  std::vector<WatchFile> watches;

  explicit Inputs(const std::vector<std::string>& paths) {
    Found found = find_runs(paths, [this](const fs::path& file) { return take_other(file); });
    std::ranges::for_each(found.damaged, pass_over);
    runs = std::move(found.runs);
  }

  bool take_other(const fs::path& file) {
    if (auto set = read_comparisons(file)) {
      comparisons.push_back({file, std::move(*set)});
      return true;
    }
    auto seen = watch::read_observation(file);
    if (seen) {
      watches.push_back({file, std::move(*seen)});
    }
    return seen.has_value();
  }

  std::vector<fs::path> files() const {
    std::vector<fs::path> all = files_of(runs);
    std::ranges::transform(comparisons, std::back_inserter(all), &ComparisonFile::file);
    std::ranges::transform(watches, std::back_inserter(all), &WatchFile::file);
    return all;
  }
};

class ReportCommand : public Command {
 public:
  Help help() const override {
    return {.name = "report",
            .summary = "Write one HTML page with findings, plots and every case",
            .details =
                "The page needs no network and no other file. It opens with the scorecard and the findings, which are "
                "printed "
                "too.\n\n"
                "Allocators and machines stand side by side. Of many runs under one allocator on one machine, "
                "the latest is shown, and all are plotted over time with their change points.",
            .examples = {{"vmcost report laptop server --out both.html", "Two machines' result folders."},
                         {"vmcost report ab.json --out ab.html", "The ratios from 'vmcost ab --json ab.json'."},
                         {"vmcost report allocators --as sides", "One file for each rival, whatever they are called."},
                         {"vmcost report history --out history.html", "A series of runs."}}};
  }

  std::vector<Option> options() override {
    return {
        {.name = "PATH",
         .help =
             "Results of any Google Benchmark program, the --json file of ab, compare or watch, or a folder of them.",
         .take = append(paths_),
         .repeatable = true,
         .required = true},
        {"--out", "FILE.html", "Where to write the page. Default: report.html.", store(page_)},
        {"--as", "sides|history",
         "Whether several files are rivals, or runs in time. Default: guessed from their names.",
         [this](const std::string& text) { take_arrangement(text); }},
        {"--title", "TEXT", "The page's heading.", store(title_)}};
  }

  support::ExitCode run() override {
    Inputs inputs(paths_);
    if (fs::path(page_).extension() == ".json") {
      throw support::InputError("--out: the page is HTML, and " + page_ + " is named like results");
    }
    support::check_output("--out", page_, inputs.files());
    if (!inputs.runs.empty()) {
      for (const std::string& note : align_libraries(inputs.runs, inputs.runs.back())) {
        std::cerr << paragraph(harmless(note));
      }
    }
    const Report report(
        {std::move(inputs.runs), std::move(inputs.comparisons), std::move(inputs.watches), title_, arrangement_});
    Document shown = in_sequence(report.sections);
    append(shown, in_sequence(report.scorecards));
    std::cout << to_terminal(shown) << (shown.empty() ? "" : "\n");
    publish(report, page_, std::cout);
    return support::ExitCode::done;
  }

 private:
  void take_arrangement(const std::string& text) {
    arrangement_ = from_name<Arrangement>(text);
    if (!arrangement_) {
      throw support::InputError("'" + text + "' is neither 'sides' nor 'history'");
    }
  }

  std::vector<std::string> paths_;
  std::string page_ = "report.html";
  std::string title_;
  std::optional<Arrangement> arrangement_;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace vmcost::tool
