#pragma once

#include "support/exit_code.hpp"

namespace vmcost::tool {

/// Parses the arguments and runs the command that they name.
support::ExitCode run_command_line(int argc, char** argv);

}  // namespace vmcost::tool
