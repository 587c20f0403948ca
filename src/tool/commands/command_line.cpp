// The only file that includes CLI11, which is slow to compile.
#include "tool/commands/command_line.hpp"

#include <algorithm>
#include <iostream>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include "support/text.hpp"
#include "tool/commands/command.hpp"
#include "tool/commands/help.hpp"

namespace vmcost::tool {
namespace {

using support::ExitCode;
using support::InputError;
using Words = std::vector<std::string>;

constexpr std::string_view version_line = "vmcost " VMCOST_VERSION "\n";

void give(const Option& option, const Words& values) {
  if (values.empty() && option.required) {
    throw InputError(option.name + " is required");
  }
  if (values.size() > 1 && !option.repeatable) {
    throw InputError(option.name + " may be given only once");
  }
  for (const std::string& value : values) {
    try {
      option.take(value);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", option.name, error.what()));
    }
  }
}

void declare(CLI::App& parser, const Option& flag) {
  if (flag.value.empty()) {
    parser.add_flag(flag.name)->disable_flag_override();
  } else {
    parser.add_option(flag.name)->expected(1)->allow_extra_args(false)->take_all();
  }
}

void reject_unknown_flags(const Words& words, const std::vector<Option>& options) {
  const auto unknown = std::ranges::find_if(words, [](const auto& word) { return word.size() > 1 && word[0] == '-'; });
  if (unknown == words.end()) {
    return;
  }
  Words known;
  for (const Option& option : options) {
    if (is_flag(option)) {
      known.push_back(option.name);
    }
  }
  known.emplace_back("--help");
  const std::string name = unknown->substr(0, unknown->find('='));
  throw InputError(fmt::format("unknown option '{}'; {}", name, support::suggest(name, known)));
}

void take_options(const std::vector<Option>& options, const Words& words, const Words& after_dashes) {
  CLI::App parser;
  parser.set_help_flag();
  parser.allow_extras();
  for (const Option& option : options) {
    if (is_flag(option)) {
      declare(parser, option);
    }
  }
  try {
    Words reversed(words.rbegin(), words.rend());
    parser.parse(reversed);
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }

  Words positional = parser.remaining();
  reject_unknown_flags(positional, options);
  positional.insert(positional.end(), after_dashes.begin(), after_dashes.end());
  auto next = positional.begin();
  for (const Option& option : options) {
    if (is_flag(option)) {
      give(option, parser.get_option(option.name)->results());
    } else {
      const auto end = option.repeatable || next == positional.end() ? positional.end() : next + 1;
      give(option, Words(next, end));
      next = end;
    }
  }
  if (next != positional.end()) {
    throw InputError(fmt::format("unexpected argument '{}'", *next));
  }
}

ExitCode print(std::string_view text) {
  std::cout << text;
  return ExitCode::done;
}

ExitCode run_command(Command& command, const Words& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  const Words words(arguments.begin(), dashes);
  const auto has = [&](std::string_view word) { return std::ranges::find(words, word) != words.end(); };
  const std::vector<Option> options = command.options();
  if (has("--help") || has("-h")) {
    return print(help_text(command.help(), options));
  }
  if (has("--version")) {
    return print(version_line);
  }
  try {
    take_options(options, words, dashes == arguments.end() ? Words() : Words(dashes + 1, arguments.end()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}\nSee 'vmcost {} --help'.", error.what(), command.help().name));
  }
  return command.run();
}

}  // namespace

ExitCode run_command_line(int argc, char** argv) {
  const auto commands = all_commands();
  if (argc < 2) {
    std::cerr << overview_text(commands);
    return ExitCode::bad_input;
  }
  std::string name = argv[1];
  Words arguments(argv + 2, argv + argc);
  if (name == "help" && !arguments.empty()) {
    name = arguments.front();
    arguments = {"--help"};
  }
  if (name == "--help" || name == "-h" || name == "help") {
    return print(overview_text(commands));
  }
  if (name == "--version") {
    return print(version_line);
  }

  Words names;
  for (const auto& command : commands) {
    names.push_back(command->help().name);
    if (names.back() == name) {
      return run_command(*command, arguments);
    }
  }
  names.insert(names.end(), {"--help", "--version"});
  throw InputError(fmt::format("unknown command '{}'; {}", name, support::suggest(name, names)));
}

}  // namespace vmcost::tool
