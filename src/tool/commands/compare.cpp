#include <algorithm>

#include "tool/commands/command.hpp"
#include "tool/commands/verdict_options.hpp"
#include "tool/comparison/stored.hpp"
#include "tool/results/folder.hpp"

namespace vmcost::tool {
namespace {

StoredRuns load(const std::string& path, Damage damage) {
  std::error_code ignored;
  return {read_runs({path}, damage), std::filesystem::is_directory(path, ignored)};
}

class CompareCommand : public Command {
 public:
  Help help() const override {
    return {
        .name = "compare",
        .summary = "Compare stored results, vmcost's or any Google Benchmark program's",
        .details =
            "Runs that were made at different times differ by drift as well as by change, so the threshold is wide. "
            "Give a folder of five or more earlier runs, or better ten, and the spread between them is taken as the "
            "noise. "
            "To see small changes, use 'vmcost ab'.\n\n" +
            verdict_help(),
        .examples = {{"vmcost compare before.json after.json", "Two files, whatever their allocators"},
                     {"vmcost compare history/ today/ --fail-on-regression",
                      "Gate a run on earlier ones, allocator by allocator"},
                     {"vmcost compare old/ new/ --metric all --format markdown", "Every counter, for a pull request"}}};
  }

  std::vector<Option> options() override {
    std::vector<Option> all{
        {.name = "OLD",
         .help = "A result file, or a folder with one or many earlier runs at any depth.",
         .take = store(old_),
         .required = true},
        {.name = "NEW", .help = "A result file or a folder.", .take = store(new_), .required = true},
        {"--filter", "REGEX", "Only the cases whose name matches, or with a leading - only those whose name does not.",
         [this](const std::string& pattern) { verdicts_.criteria().filter = CaseFilter(pattern); }}};
    std::ranges::move(verdicts_.options(), std::back_inserter(all));
    return all;
  }

  support::ExitCode run() override {
    StoredRuns baseline = load(old_, Damage::passed_over);
    StoredRuns candidate = load(new_, Damage::refused);
    verdicts_.check_output({});
    std::vector<std::string> conversions;
    for (StoredRuns* side : {&baseline, &candidate}) {
      std::ranges::move(align_libraries(side->runs, candidate.runs.back()), std::back_inserter(conversions));
    }
    ComparisonSet set = compare_stored(baseline, candidate, verdicts_.criteria());
    set.notes.insert(set.notes.begin(), conversions.begin(), conversions.end());
    return verdicts_.deliver(set);
  }

 private:
  std::string old_;
  std::string new_;
  VerdictOptions verdicts_{stored_threshold, stored_confidence};
};

}  // namespace

std::unique_ptr<Command> make_compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace vmcost::tool
