// The supervisor as a program of its own, for a command whose memory is measured. The kernel counts what a process had
// before its exec towards its peak, so a command that was forked from `vmcost` could never be seen to need less.
#include <cstdio>
#include <cstdlib>

#include "supervisor/supervisor.hpp"

// usage: vmcost-supervisor LINE ROLE COMMAND [ARG...]
int main(int argc, char** argv, char** envp) {
  using namespace vmcost::supervisor;
  if (argc < 4) {
    std::fputs("vmcost-supervisor is a part of vmcost, and is not meant to be run by hand\n", stderr);
    return 2;
  }
  for (char** variable = envp; *variable != nullptr; ++variable) {
    *variable += **variable == hidden_variable ? 1 : 0;
  }
  const auto number = [&](int index) { return static_cast<int>(std::strtol(argv[index], nullptr, 10)); };
  supervise({.line = number(1), .role = static_cast<Role>(number(2)), .argv = argv + 3, .envp = envp});
}
