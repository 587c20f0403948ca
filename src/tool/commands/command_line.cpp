#include "tool/commands/command_line.hpp"

#include <CLI/CLI.hpp>

namespace vmcost::tool {

support::ExitCode run_command_line(int argc, char** argv) {
  CLI::App app{"What Linux virtual memory costs a multi-threaded program", "vmcost"};
  app.set_version_flag("--version", "vmcost " VMCOST_VERSION);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? support::ExitCode::done : support::ExitCode::bad_input;
  }
  return support::ExitCode::done;
}

}  // namespace vmcost::tool
