// The only file that includes CLI11, which is slow to compile.
#include "tool/commands/command_line.hpp"

#include <algorithm>
#include <iostream>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/text.hpp"
#include "text/terminal_text.hpp"
#include "tool/commands/command.hpp"

namespace vmcost::tool {
namespace {

using support::ExitCode;
using support::InputError;
using Words = std::vector<std::string>;

constexpr const char* version_line = "vmcost " VMCOST_VERSION;
constexpr std::size_t name_column = 32;

bool is_flag(std::string_view word) { return word.size() > 1 && word[0] == '-'; }

std::string wrapped(std::string_view help) {
  return fmt::format("{}", fmt::join(wrap(help, page_width - name_column), "\n"));
}

/// A command stays on one line, so that it can be pasted.
std::string example_text(const Example& example) {
  return "  " + example.command + '\n' + paragraph(example.purpose, 6);
}

void declare(CLI::App& parser, const Option& option) {
  const std::string help = wrapped(option.help);
  if (!is_flag(option.name)) {
    // Declared for the help alone. CLI11 would take a path such as `[a,b]` for a list, so take_options hands them out.
    parser.add_option(option.name)->description(help)->expected(0)->option_text(option.value + ' ');
  } else if (option.value.empty()) {
    parser.add_flag(option.name, help)->disable_flag_override();
  } else {
    parser.add_option(option.name)->description(help)->type_name(option.value)->take_all();
  }
}

/// Spells the arguments in the usage line as the commands declare them.
struct Formatter : CLI::Formatter {
  std::map<std::string, std::string> arguments;

  std::string make_option_usage(const CLI::Option* option) const override { return arguments.at(option->get_name()); }
};

void declare(CLI::App& program, Command& command) {
  const Help help = command.help();
  CLI::App& parser = *program.add_subcommand(help.name, help.summary)->group("Commands");
  parser.set_version_flag("--version", version_line, "Show the version.");
  const auto formatter = std::make_shared<Formatter>();
  formatter->column_width(name_column);
  formatter->label("Positionals", "Arguments");
  parser.formatter(formatter);
  for (const Option& option : command.options()) {
    declare(parser, option);
    const std::string usage =
        option.after_dashes ? "-- " + option.name + ' ' + option.value : option.name + (option.repeatable ? "..." : "");
    formatter->arguments[option.name] = option.required ? usage : '[' + usage + ']';
  }
  std::string footer = paragraph(help.details) + "\nExamples:\n";
  for (const Example& example : help.examples) {
    footer += example_text(example);
  }
  parser.footer(footer.substr(0, footer.size() - 1));
}

void give(const Option& option, const Words& values) {
  if (values.empty() && option.required) {
    throw InputError(option.name + (option.after_dashes ? " is required, after --" : " is required"));
  }
  if (values.size() > 1 && !option.repeatable) {
    throw InputError(option.name + " may be given only once");
  }
  try {
    std::ranges::for_each(values, option.take);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", option.name, error.what()));
  }
}

void take_options(const std::vector<Option>& options, const CLI::App& parser, const Words& after_dashes) {
  Words arguments = parser.remaining();
  const bool takes_command = std::ranges::any_of(options, &Option::after_dashes);
  if (takes_command && !arguments.empty() && !is_flag(arguments.front())) {
    throw InputError(fmt::format("unexpected argument '{}'; put -- before the command to run", arguments.front()));
  }
  if (const auto unknown = std::ranges::find_if(arguments, is_flag); unknown != arguments.end()) {
    Words known;
    for (const CLI::Option* flag : parser.get_options(&CLI::Option::nonpositional)) {
      known.push_back(flag->get_name());
    }
    const std::string name = unknown->substr(0, unknown->find('='));
    throw InputError(fmt::format("unknown option '{}'; {}", name, support::suggest(name, known)));
  }
  arguments.insert(arguments.end(), after_dashes.begin(), after_dashes.end());
  auto next = arguments.begin();
  for (const Option& option : options) {
    if (is_flag(option.name)) {
      give(option, parser.get_option(option.name)->results());
    } else {
      const auto end = option.repeatable || next == arguments.end() ? arguments.end() : next + 1;
      give(option, Words(next, end));
      next = end;
    }
  }
  if (next != arguments.end()) {
    throw InputError(fmt::format("unexpected argument '{}'", *next));
  }
}

/// In the order of the help.
std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  commands.push_back(make_run_command());
  commands.push_back(make_list_command());
  commands.push_back(make_doctor_command());
  commands.push_back(make_watch_command());
  commands.push_back(make_ab_command());
  commands.push_back(make_exec_command());
  commands.push_back(make_compare_command());
  commands.push_back(make_trend_command());
  commands.push_back(make_report_command());
  commands.push_back(make_export_command());
  return commands;
}

}  // namespace

ExitCode run_command_line(int argc, char** argv) {
  CLI::App program("vmcost measures what Linux virtual memory costs a multi-threaded program.\n", "vmcost");
  program.allow_extras()->require_subcommand(0, 1);
  program.set_help_flag("-h,--help", "Show this help.");
  program.set_version_flag("--version", version_line, "Show the version.");
  program.get_formatter()->column_width(16);
  program.get_formatter()->label("SUBCOMMAND", "COMMAND");
  std::map<std::string, std::unique_ptr<Command>> commands;
  Words names;
  std::string examples;
  for (std::unique_ptr<Command>& command : all_commands()) {
    declare(program, *command);
    names.push_back(command->help().name);
    examples += example_text(command->help().examples.at(0));
    commands[names.back()] = std::move(command);
  }
  program.footer("Examples:\n" + examples +
                 "\nExit codes: 0 done, 1 a regression, 2 bad usage or input, 3 a measurement failed.");

  Words words(argv + 1, std::find(argv + 1, argv + argc, std::string_view("--")));
  const Words after_dashes(std::min(argv + words.size() + 2, argv + argc), argv + argc);
  if (words.empty()) {
    std::cerr << program.help();
    return ExitCode::bad_input;
  }
  if (words.front() == "help") {
    words = words.size() > 1 ? Words{words[1], "--help"} : Words{"--help"};
  }
  const std::string name = words.front();
  if (!commands.contains(name) && name != "--help" && name != "-h" && name != "--version") {
    names.insert(names.end(), {"--help", "--version"});
    throw InputError(fmt::format("unknown command '{}'; {}", name, support::suggest(name, names)));
  }
  const auto misuse = [&](const std::exception& error) {
    return InputError(fmt::format("{}\nSee 'vmcost {} --help'.", error.what(), name));
  };
  try {
    std::ranges::reverse(words);
    program.parse(words);
    take_options(commands.at(name)->options(), *program.get_subcommand(name), after_dashes);
  } catch (const CLI::Success& request) {
    program.exit(request);
    return ExitCode::done;
  } catch (const CLI::ParseError& error) {
    throw misuse(error);
  } catch (const InputError& error) {
    throw misuse(error);
  }
  return commands.at(name)->run();
}

}  // namespace vmcost::tool
