// Whether the process can afford to let memory wait. Nothing here allocates.
#pragma once

#include <cstddef>

namespace vmcost::preload {

/// The machine's memory, or the least limit of the process's cgroups.
std::size_t usable_memory() noexcept;

/// Whether a request can fail for want of memory that is only mapped: under a limit on addresses or on data, and under
/// strict overcommit. Not every such request passes through the library, so nothing may wait then.
bool are_mappings_limited() noexcept;

/// Whether the machine and every cgroup of the process could take this much more, without more reclaim than that of
/// idle page cache.
bool has_room_for(std::size_t bytes) noexcept;

}  // namespace vmcost::preload
