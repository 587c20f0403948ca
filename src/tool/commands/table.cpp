#include "tool/commands/command.hpp"

namespace vmcost::tool {

// Each factory is defined in the file of its command.

// Measuring

// Comparing

// Presenting

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  // Measuring

  // Comparing

  // Presenting

  return commands;
}

}  // namespace vmcost::tool
