#include "support/exit_code.hpp"
#include "tool/commands/command_line.hpp"

int main(int argc, char** argv) {
  return vmcost::support::run_main("vmcost", [&] { return vmcost::tool::run_command_line(argc, argv); });
}
