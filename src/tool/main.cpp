#include <cstdio>
#include <cstdlib>
#include <new>

#include "support/exit_code.hpp"
#include "tool/commands/command_line.hpp"

namespace {

/// An exception would not do: a stream swallows it and goes on with less text, and one from the destructor of a JSON
/// value, which allocates, ends in an abort.
[[noreturn]] void leave_for_lack_of_memory() {
  std::fputs("vmcost: out of memory; give it fewer or smaller files, or raise its memory limit\n", stderr);
  std::_Exit(static_cast<int>(vmcost::support::ExitCode::failed));
}

}  // namespace

int main(int argc, char** argv) {
  std::set_new_handler(leave_for_lack_of_memory);
  return vmcost::support::run_main("vmcost", [&] { return vmcost::tool::run_command_line(argc, argv); });
}
