// What a command of `vmcost` declares. To add one, write a file that defines a Command and its factory, declare the
// factory below, and add it to table.cpp.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "support/exit_code.hpp"

namespace vmcost::tool {

struct Option {
  /// `--rounds` for a flag, or a name in capitals, such as `OLD`, for a positional argument.
  std::string name;
  /// What help calls a flag's value, such as `N`. Empty for a flag that takes none.
  std::string value;
  std::string help;
  /// Receives each value in turn. It may throw InputError, and the option's name is put before the message.
  std::function<void(const std::string&)> take;
  /// A repeatable positional argument takes all that are left.
  bool repeatable = false;
  bool required = false;
  /// Whether it is given only after `--`.
  bool after_dashes = false;
};

/// Ready-made `take` functions.
inline auto store(std::string& target) {
  return [&target](const std::string& value) { target = value; };
}
inline auto append(std::vector<std::string>& target) {
  return [&target](const std::string& value) { target.push_back(value); };
}
inline auto enable(bool& target) {
  return [&target](const std::string&) { target = true; };
}

/// `-- COMMAND [ARG...]`: the words after `--`, untouched. A command that has it takes no other positional argument.
inline Option command_option(std::vector<std::string>& words, std::string help, bool required = true) {
  return {.name = "COMMAND",
          .value = "[ARG...]",
          .help = std::move(help),
          .take = append(words),
          .repeatable = true,
          .required = required,
          .after_dashes = true};
}

struct Example {
  std::string command;
  std::string purpose;
};

struct Help {
  std::string name;
  /// One short line for the list of commands.
  std::string summary;
  /// Paragraphs for the command's own help, separated by "\n\n". They are wrapped for you.
  std::string details;
  /// At least one. The first also stands in the list of commands.
  std::vector<Example> examples;
};

class Command {
 public:
  virtual ~Command() = default;

  virtual Help help() const = 0;
  /// The options may refer to this object: they are all taken before `run`.
  virtual std::vector<Option> options() = 0;
  /// Results go to std::cout and progress to std::cerr. Bad input is thrown as InputError.
  virtual support::ExitCode run() = 0;
};

std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_list_command();
std::unique_ptr<Command> make_doctor_command();
std::unique_ptr<Command> make_watch_command();
std::unique_ptr<Command> make_ab_command();
std::unique_ptr<Command> make_exec_command();
std::unique_ptr<Command> make_compare_command();
std::unique_ptr<Command> make_trend_command();
std::unique_ptr<Command> make_report_command();
std::unique_ptr<Command> make_export_command();

}  // namespace vmcost::tool
