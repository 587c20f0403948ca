#include "tool/commands/command.hpp"

namespace vmcost::tool {

// Each factory is defined in the file of its command.

// Measuring

// Comparing
std::unique_ptr<Command> make_ab_command();
std::unique_ptr<Command> make_compare_command();

// Presenting

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  // Measuring

  // Comparing
  commands.push_back(make_ab_command());
  commands.push_back(make_compare_command());

  // Presenting

  return commands;
}

}  // namespace vmcost::tool
