// What this process may use. A limit that is not set, or cannot be read, is nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "os/system_files.hpp"

namespace vmcost::detail {

struct MemoryRoom {
  std::uint64_t bytes = 0;
  /// What leaves no more than this, such as "the cgroup's memory limit".
  std::string bound_by;
};

/// The least of available memory and of what each cgroup limit and rlimit has left.
std::optional<MemoryRoom> memory_room(const SystemFiles& files = SystemFiles());

/// The least memory limit of this process's cgroups, their ancestors and its rlimits.
std::optional<std::uint64_t> memory_limit(const SystemFiles& files = SystemFiles());

/// The least CPU bandwidth limit of this process's cgroups and their ancestors, in CPUs.
std::optional<double> cpu_limit(const SystemFiles& files = SystemFiles());

}  // namespace vmcost::detail
