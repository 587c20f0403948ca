#include "tool/runner/catalog.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/exit_code.hpp"
#include "support/text.hpp"
#include "tool/results/case_name.hpp"
#include "tool/runner/programs.hpp"

namespace vmcost::tool {
namespace {

namespace fs = std::filesystem;
using support::InputError;
using Texts = std::vector<std::string>;

constexpr std::chrono::seconds answer_timeout(60);

void add_flag(Texts& argv, std::string_view name, const std::string& value) {
  if (!value.empty()) {
    argv.push_back(fmt::format("{}={}", name, value));
  }
}

/// A program's complaint without its name, so that it reads as the command's own.
std::string complaint(std::string_view text, const fs::path& program) {
  const std::string prefix = program.filename().string() + ": ";
  if (const std::size_t start = text.find(prefix); start != std::string_view::npos) {
    text.remove_prefix(start + prefix.size());
  }
  return std::string(text.substr(0, text.find_last_not_of('\n') + 1));
}

Description ask(const fs::path& program, const Selection& selection, const std::string& allocator,
                const Launcher& launch) {
  Texts argv = limit_flags(selection, false);
  argv.insert(argv.begin(), {program, "--describe"});
  add_flag(argv, "--allocator", allocator);
  add_flag(argv, "--profile", selection.profile);
  add_flag(argv, "--benchmark_filter", selection.filter);
  for (const std::string& set : selection.sets) {
    argv.insert(argv.end(), {"--set", set});
  }
  const support::ProcessResult result = launch({.argv = argv}, answer_timeout);
  if (result.exited_with(static_cast<int>(support::ExitCode::bad_input))) {
    throw InputError(complaint(result.err, program));
  }
  if (!result.succeeded()) {
    throw std::runtime_error(fmt::format("{} {}", support::shell_line(argv), failure_text(result)));
  }
  return parse_description(result.out, program);
}

void add_new(Texts& known, const Texts& more) {
  for (const std::string& text : more) {
    if (std::ranges::find(known, text) == known.end()) {
      known.push_back(text);
    }
  }
}

/// Throws if every program refuses `suspect`: its value where the program knows the axis, else the axis.
void reject_if_all_refuse(const Unaccepted& suspect, const std::vector<Description>& descriptions) {
  Texts choices;
  bool axis_known = false;
  for (const Description& description : descriptions) {
    const auto refusal = std::ranges::find_if(description.unaccepted, [&](const Unaccepted& other) {
      return other.axis == suspect.axis && (!other.axis_known || (suspect.axis_known && other.value == suspect.value));
    });
    if (refusal == description.unaccepted.end()) {
      return;
    }
    axis_known |= refusal->axis_known;
    if (refusal->axis_known == suspect.axis_known) {
      add_new(choices, refusal->choices);
    }
  }
  if (!axis_known) {
    throw InputError(
        fmt::format("--set: unknown axis '{}'; {}", suspect.axis, support::suggest(suspect.axis, choices)));
  }
  if (choices.empty()) {
    throw InputError(fmt::format("--set {}={}: {}", suspect.axis, suspect.value, suspect.reason));
  }
  throw InputError(
      fmt::format("--set: unknown {} '{}'; {}", suspect.axis, suspect.value, support::suggest(suspect.value, choices)));
}

[[noreturn]] void reject_empty(const Selection& selection, const std::vector<Description>& descriptions) {
  for (const Description& description : descriptions) {
    if (!description.first_invalid.empty()) {
      throw InputError(description.first_invalid);
    }
  }
  const std::string after_sets =
      selection.sets.empty() ? "" : fmt::format(" after --set {}", fmt::join(selection.sets, " --set "));
  if (selection.filter.empty()) {
    throw InputError(fmt::format("no valid combination is left{}", after_sets));
  }
  Texts names;
  for (const Description& description : descriptions) {
    for (const QuestionInfo& question : description.questions) {
      add_new(names, {question.name.substr(0, question.name.find('/')), question.name});
    }
  }
  std::string hint = support::suggest(selection.filter, names);
  if (!hint.starts_with("did you mean") || std::ranges::find(names, selection.filter) != names.end()) {
    hint = "'vmcost list' shows the cases, and --set AXIS=VALUE or --profile full gives others";
  }
  throw InputError(fmt::format("no case matches the filter '{}'{}; {}", selection.filter, after_sets, hint));
}

Catalog list_foreign(const fs::path& program, const Selection& selection, const Launcher& launch) {
  if (!selection.sets.empty() || !selection.profile.empty() || selection.memory_limit) {
    throw InputError(fmt::format("--set, --profile and --memory-limit are for vmcost's programs, and {} is not one",
                                 program.string()));
  }
  Texts argv{program, "--benchmark_list_tests=true"};
  add_flag(argv, "--benchmark_filter", selection.filter);
  const support::ProcessResult result = launch({.argv = argv}, answer_timeout);
  Catalog catalog;
  std::set<std::string> seen;
  for (const std::string& name : support::split(result.out, '\n')) {
    if (!name.empty() && seen.insert(name).second) {
      catalog.cases.push_back(
          {.program = program, .name = name, .question = parse_case_name(name).question, .foreign = true});
    }
  }
  if (!result.succeeded() || catalog.cases.empty()) {
    throw InputError(fmt::format("{} lists no case; it {}", support::shell_line(argv), failure_text(result)));
  }
  return catalog;
}

}  // namespace

std::vector<std::string> limit_flags(const Selection& selection, bool foreign) {
  Texts flags;
  if (selection.min_time) {
    // Bare seconds are the one spelling that every version of Google Benchmark takes.
    flags.push_back(
        fmt::format("--benchmark_min_time={:.9f}", std::chrono::duration<double>(*selection.min_time).count()));
    flags.back().erase(std::max(flags.back().find_last_not_of('0'), flags.back().find('.') + 1) + 1);
  }
  if (selection.memory_limit && !foreign) {
    flags.push_back(fmt::format("--memory-limit={}", *selection.memory_limit));
  }
  return flags;
}

Catalog describe_suite(const std::vector<fs::path>& programs, const Selection& selection, const std::string& allocator,
                       const Launcher& launch) {
  std::vector<Description> descriptions(programs.size());
  std::ranges::transform(programs, descriptions.begin(),
                         [&](const fs::path& program) { return ask(program, selection, allocator, launch); });
  Catalog catalog{.context = descriptions.at(0).context};
  for (const Description& description : descriptions) {
    for (const Unaccepted& suspect : description.unaccepted) {
      reject_if_all_refuse(suspect, descriptions);
    }
    for (const QuestionInfo& question : description.questions) {
      if (std::ranges::find(description.cases, question.name, &CaseInfo::question) != description.cases.end()) {
        catalog.questions.push_back(question);
      }
    }
    catalog.cases.insert(catalog.cases.end(), description.cases.begin(), description.cases.end());
  }
  if (catalog.cases.empty()) {
    reject_empty(selection, descriptions);
  }
  return catalog;
}

Catalog describe_program(const fs::path& program, const Selection& selection, const Launcher& launch) {
  return is_vmcost_program(program, launch) ? describe_suite({program}, selection, "", launch)
                                            : list_foreign(program, selection, launch);
}

}  // namespace vmcost::tool
