#include "os/membarrier.hpp"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstddef>

#include "os/check.hpp"

namespace vmcost::detail {
namespace {

struct Command {
  int number;
  const char* name;
};

struct Commands {
  Command registration;
  Command barrier;
};

#define VMCOST_COMMAND(name) \
  Command { MEMBARRIER_CMD_##name, "MEMBARRIER_CMD_" #name }
// In the order of MembarrierScope.
constexpr std::array<Commands, 4> commands{{
    {VMCOST_COMMAND(REGISTER_PRIVATE_EXPEDITED), VMCOST_COMMAND(PRIVATE_EXPEDITED)},
    {VMCOST_COMMAND(REGISTER_PRIVATE_EXPEDITED_SYNC_CORE), VMCOST_COMMAND(PRIVATE_EXPEDITED_SYNC_CORE)},
    {VMCOST_COMMAND(REGISTER_GLOBAL_EXPEDITED), VMCOST_COMMAND(GLOBAL_EXPEDITED)},
    {VMCOST_COMMAND(QUERY), VMCOST_COMMAND(GLOBAL)},
}};
#undef VMCOST_COMMAND

void call(const Command& command) {
  if (syscall(SYS_membarrier, command.number, 0, 0) < 0) {
    throw_errno_or_unavailable("membarrier", command.name);
  }
}

}  // namespace

void register_membarrier(MembarrierScope scope) { call(commands[static_cast<std::size_t>(scope)].registration); }

void membarrier(MembarrierScope scope) { call(commands[static_cast<std::size_t>(scope)].barrier); }

void prepare_membarrier(MembarrierScope scope) {
  register_membarrier(scope);
  membarrier(scope);
}

}  // namespace vmcost::detail
