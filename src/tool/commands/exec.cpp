#include <iostream>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/allocator_setup.hpp"
#include "support/program_file.hpp"
#include "support/text.hpp"
#include "tool/commands/command.hpp"

namespace vmcost::tool {
namespace {

using support::InputError;

/// Whether the program that matters is only started by this one.
bool is_wrapper(const std::filesystem::path& program) {
  static const std::set<std::string> starters{"env", "sh", "bash", "dash", "ksh", "zsh"};
  return support::executable_of(program) != program || starters.contains(program.filename());
}

class ExecCommand : public Command {
 public:
  Help help() const override {
    return {.name = "exec",
            .summary = "Run a program under an allocator, or with its large frees made harmless",
            .details =
                "vmcost checks that the allocator and its options will take effect, and then becomes the command. The "
                "process id, streams, signals and exit status are the command's own, and its children inherit the "
                "allocator. Other libraries in LD_PRELOAD stay.\n\n"
                "If the allocator cannot take effect, as in a static or set-user-ID program, vmcost says why and exits "
                "with 2. The command is then not started.",
            .examples = {{"vmcost exec --allocator glibc:release=deferred -- java -jar server.jar",
                          "Hand large frees to a background thread."},
                         {"vmcost exec --allocator jemalloc:background_thread=true -- ./server --port 8080",
                          "Change the allocator, and tune it."}}};
  }

  std::vector<Option> options() override {
    return {{.name = "--allocator",
             .value = "SPEC",
             .help = "glibc, jemalloc, mimalloc, tcmalloc or the path of a malloc library, then any :option=value. "
                     "Every allocator also takes :release=deferred or :release=purge_first, :release_above=SIZE and "
                     ":release_limit=SIZE.",
             .take = [this](const std::string& text) { take_allocator(text); },
             .required = true},
            command_option(words_, "The program to run, with its arguments.")};
  }

  support::ExitCode run() override {
    const std::filesystem::path program = support::find_program(words_.front());
    const support::AllocatorSetup setup = support::prepare_allocator(spec_, program);
    if (!setup.displaced.empty()) {
      std::cerr << support::printable(fmt::format("vmcost: '{}' takes the place of these in the environment: {}",
                                                  spec_.text, fmt::join(setup.displaced, ", ")))
                << '\n';
    }
    if (is_wrapper(program)) {
      std::cerr << support::printable(fmt::format(
                       "vmcost: '{}' is checked only as far as {}, which may start a static program or replace the "
                       "allocator's variables. 'vmcost ab' checks every process.",
                       spec_.text, words_.front()))
                << '\n';
    }
    try {
      support::become(program, words_, setup.environment);
    } catch (const std::system_error& error) {
      throw InputError(error.what());
    }
  }

 private:
  void take_allocator(const std::string& text) {
    if (text.find(',') != std::string::npos) {
      throw InputError("a command runs under one allocator, whose options are joined by colons; 'vmcost ab' compares");
    }
    spec_ = support::parse_allocator_spec(text);
  }

  support::AllocatorSpec spec_;
  std::vector<std::string> words_;
};

}  // namespace

std::unique_ptr<Command> make_exec_command() { return std::make_unique<ExecCommand>(); }

}  // namespace vmcost::tool
