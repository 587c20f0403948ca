#include <filesystem>
#include <iostream>
#include <optional>

#include <fmt/format.h>

#include "support/allocator_setup.hpp"
#include "support/output_file.hpp"
#include "support/program_file.hpp"
#include "support/units.hpp"
#include "text/writers.hpp"
#include "tool/commands/command.hpp"
#include "tool/watch/observation_file.hpp"
#include "tool/watch/observe.hpp"
#include "tool/watch/summary.hpp"

namespace vmcost::tool {
namespace {

class WatchCommand : public Command {
 public:
  Help help() const override {
    return {
        .name = "watch",
        .summary = "Run a program, and say which memory calls stalled its threads",
        .details =
            "The program runs unchanged, and its children are followed. When it ends, however that happens, "
            "standard error says how long its other threads were held up, by which call and from which function. "
            "Where an allocator's setting may cure it, the last line is the 'vmcost ab' command that tests that.\n\n"
            "vmcost exits as the program did.",
        .examples = {{"vmcost watch -- ./server --port 8080", "Find what stalls a program."},
                     {"vmcost watch --json stalls.json -- java -jar app.jar",
                      "Keep every stall and stack, for 'vmcost report'."}}};
  }

  std::vector<Option> options() override {
    return {{"--allocator", "SPEC", "Run the program under this allocator, as 'vmcost exec' would.",
             [this](const std::string& text) { allocator_ = support::parse_allocator_spec(text); }},
            {"--above", "TIME", "Record the calls and stalls that last at least this long. Default: 2ms.",
             [this](const std::string& text) { above_ = parse_threshold(text); }},
            {"--json", "FILE", "Write the stalls and slow calls, with their stacks, to this file.", store(json_)},
            command_option(command_, "The program to watch, and its arguments.")};
  }

  support::ExitCode run() override {
    const std::filesystem::path program = support::find_program(command_.front());
    if (!json_.empty()) {
      support::protect_arguments(command_);
      support::check_output("--json", json_, {program});
      refuse_own_streams(json_);
    }
    const support::EnvironmentChanges environment =
        allocator_ ? support::prepare_allocator(*allocator_, program).environment : support::EnvironmentChanges();

    auto [seen, result] = watch::observe(command_, environment, above_);
    seen.allocator = allocator_ ? allocator_->text : "";
    const Heading heading{fmt::format("vmcost watch: {} ran for {} and {}.", program.filename().string(),
                                      support::readable_time(static_cast<double>(seen.elapsed.count())), seen.ending)};
    std::cerr << '\n' << to_terminal({heading, watch::finding_of(seen)});
    if (!json_.empty()) {
      support::replace_file(json_, watch::to_json(seen));
    }
    return static_cast<support::ExitCode>(support::end_as(result));
  }

 private:
  static void refuse_own_streams(const std::filesystem::path& file) {
    for (const char* stream : {"/proc/self/fd/1", "/proc/self/fd/2"}) {
      if (std::error_code absent; is_regular_file(file, absent) && equivalent(file, stream, absent)) {
        throw support::InputError("--json: the program's output goes to that file, and would be lost");
      }
    }
  }

  static std::chrono::nanoseconds parse_threshold(const std::string& text) {
    const auto above = support::parse_duration(text);
    if (above < std::chrono::microseconds(100)) {
      throw support::InputError("it must be at least 100us, because a sleeping thread often wakes that late");
    }
    return above;
  }

  std::vector<std::string> command_;
  std::optional<support::AllocatorSpec> allocator_;
  std::chrono::nanoseconds above_ = watch::default_above;
  std::string json_;
};

}  // namespace

std::unique_ptr<Command> make_watch_command() { return std::make_unique<WatchCommand>(); }

}  // namespace vmcost::tool
