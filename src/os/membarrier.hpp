// membarrier(2): makes every running thread in a scope pass a full memory barrier.
#pragma once

namespace vmcost::detail {

enum class MembarrierScope { private_expedited, private_sync_core, global_expedited, global };

/// Announces that the process will use `scope`; `global` needs no announcement. It lasts until exec, and a forked child
/// inherits it. The first one waits for an RCU grace period unless the process has a single thread.
void register_membarrier(MembarrierScope scope);

void membarrier(MembarrierScope scope);

/// Registers and issues one barrier, since a sandbox may allow the first and refuse the second.
void prepare_membarrier(MembarrierScope scope);

}  // namespace vmcost::detail
