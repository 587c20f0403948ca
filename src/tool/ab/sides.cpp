#include "tool/ab/sides.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "support/allocator_setup.hpp"
#include "support/exit_code.hpp"
#include "support/output_file.hpp"
#include "tool/subjects/benchmark_program.hpp"
#include "tool/subjects/suite.hpp"

namespace vmcost::tool {
namespace {

namespace fs = std::filesystem;
using support::InputError;

struct Binary {
  std::string label;
  fs::path path;
};

Binary find_binary(const std::string& text) {
  std::error_code error;
  Binary binary{text, text};
  if (const std::size_t equals = text.find('='); equals > 0 && equals < text.find('/') && !fs::exists(text, error)) {
    binary = {text.substr(0, equals), text.substr(equals + 1)};
  }
  if (!fs::exists(binary.path, error)) {
    throw InputError(
        fmt::format("--binary: cannot run '{}': {}", binary.path.string(), error ? error.message() : "no such file"));
  }
  // Without a slash, the name would be looked up in PATH.
  binary.path = fs::absolute(binary.path).lexically_normal();
  support::protect_input(binary.path);
  return binary;
}

std::unique_ptr<Subject> make_benchmark(const fs::path& path, Workload workload, const std::string& allocator) {
  // Noise lies mostly between processes, and drift between seconds, so many short processes beat a few long ones.
  const auto is_min_time = [](const std::string& word) { return word.starts_with("--benchmark_min_time"); };
  if (!workload.min_time && std::ranges::none_of(workload.arguments, is_min_time)) {
    workload.min_time = std::chrono::milliseconds(10);
  }
  if (!allocator.empty()) {
    // The suite's programs load their allocator themselves, but its files are inputs of this process too.
    support::prepare_allocator(support::parse_allocator_spec(allocator));
  }
  if (fs::is_directory(path)) {
    return std::make_unique<Suite>(suite_programs(path), workload, allocator);
  }
  require_benchmark(path, workload);
  if (is_vmcost_program(path)) {
    return std::make_unique<Suite>(std::vector{path}, workload, allocator);
  }
  return std::make_unique<BenchmarkProgram>(path, workload, allocator);
}

void check_choice(const SideChoice& choice, const Workload& workload) {
  const auto refuse_if = [](bool is_wrong, const char* message) {
    if (is_wrong) {
      throw InputError(message);
    }
  };
  const std::size_t programs = choice.binaries.size() + choice.commands.size();
  refuse_if(!choice.commands.empty() && !(choice.binaries.empty() && workload.arguments.empty()),
            "--command gives a whole side, and so goes with neither --binary nor words after --");
  refuse_if(programs < 2 && choice.allocators.size() < 2,
            "two sides are needed: give --allocator A,B, a --sweep of two values, or --command or --binary twice");
  refuse_if(programs > 1 && choice.allocators.size() > 1,
            "with several programs and several allocators, a difference could come from either; vary only one");
  refuse_if(!choice.names.empty() && choice.names.size() != choice.commands.size(),
            "give one --name for each --command, in the same order");
  refuse_if(!choice.job->ready.empty() && choice.job->load.empty(), "--ready is for a server, which needs a --load");
  refuse_if(choice.command(workload).empty() && !(choice.job->figures.empty() && choice.job->load.empty()),
            "--figure and --load need a command, after -- or with --command; --metric names a benchmark's counters");
}

}  // namespace

Words SideChoice::command(const Workload& workload) const {
  if (!commands.empty()) {
    return in_shell(commands.front());
  }
  return binaries.empty() ? workload.arguments : Words();
}

std::vector<Side> make_sides(const SideChoice& choice, const Workload& workload) {
  check_choice(choice, workload);
  const auto& [allocators, binaries, commands, names, job] = choice;
  job->name = commands.empty() ? support::shell_line(workload.arguments) : "command";
  std::vector<Side> sides;
  std::set<std::string> labels;
  for (std::size_t i = 0; i < std::max({allocators.size(), binaries.size(), commands.size()}); ++i) {
    const auto own = [i](const Words& all) { return all.empty() ? "" : all[i % all.size()]; };
    std::string name = own(names.empty() ? commands : names);
    std::unique_ptr<Subject> subject;
    if (choice.command(workload).empty()) {
      const Binary binary = binaries.empty() ? Binary{"", support::program_folder()} : find_binary(own(binaries));
      name = binary.label;
      subject = make_benchmark(binary.path, workload, own(allocators));
    } else {
      Workload work = workload;
      work.arguments = commands.empty() ? workload.arguments : in_shell(own(commands));
      subject = std::make_unique<AnyCommand>(work, own(allocators), job);
    }
    name = allocators.size() > 1 ? support::parse_allocator_spec(own(allocators)).label : name;
    std::string label = name;
    for (int copy = 2; !labels.insert(label).second; ++copy) {
      label = fmt::format("{} ({})", name, copy);
    }
    sides.push_back({label, own(allocators), std::move(subject)});
  }
  return sides;
}

CaseChoice choose_cases(const std::vector<Side>& sides, const Workload& workload) {
  const auto spec_text = [](const Side& side) {
    return side.allocator.empty() ? "" : support::parse_allocator_spec(side.allocator).text;
  };
  const bool allocators_differ =
      std::ranges::any_of(sides, [&](const Side& side) { return spec_text(side) != spec_text(sides.front()); });
  std::vector<std::string> all;
  std::vector<std::string> headline;
  std::set<std::string_view> seen;
  for (const Side& side : sides) {
    for (const CaseInfo& info : side.catalog().cases) {
      if (seen.insert(info.name).second) {
        all.push_back(info.name);
        if (info.headline && (info.uses_allocator || !allocators_differ)) {
          headline.push_back(info.name);
        }
      }
    }
  }
  if (!workload.filter.empty() || !workload.profile.empty() || headline.empty()) {
    return {all};
  }
  return {headline, all.size() - headline.size()};
}

}  // namespace vmcost::tool
