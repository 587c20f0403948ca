#include "tool/commands/command.hpp"

namespace vmcost::tool {

// Each factory is defined in the file of its command.

// Measuring
std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_list_command();
std::unique_ptr<Command> make_doctor_command();

// Comparing
std::unique_ptr<Command> make_ab_command();
std::unique_ptr<Command> make_compare_command();

// Presenting
std::unique_ptr<Command> make_trend_command();
std::unique_ptr<Command> make_report_command();
std::unique_ptr<Command> make_export_command();

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  // Measuring
  commands.push_back(make_run_command());
  commands.push_back(make_list_command());
  commands.push_back(make_doctor_command());

  // Comparing
  commands.push_back(make_ab_command());
  commands.push_back(make_compare_command());

  // Presenting
  commands.push_back(make_trend_command());
  commands.push_back(make_report_command());
  commands.push_back(make_export_command());

  return commands;
}

}  // namespace vmcost::tool
