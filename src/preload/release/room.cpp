#include "preload/release/room.hpp"

#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "os/small_file.hpp"

namespace vmcost::preload {
namespace {

struct Hierarchy {
  /// Leads to the process's path in /proc/self/cgroup.
  std::string_view marker;
  std::string_view mount;
  /// Beyond the one the process is killed, and beyond the other it is throttled.
  std::array<std::string_view, 2> limits;
  std::string_view usage;
  std::string_view idle_cache;
};

constexpr std::array hierarchies{
    Hierarchy{"0::", "/sys/fs/cgroup", {"/memory.max", "/memory.high"}, "/memory.current", "inactive_file "},
    Hierarchy{":memory:",
              "/sys/fs/cgroup/memory",
              {"/memory.limit_in_bytes"},
              "/memory.usage_in_bytes",
              "total_inactive_file "},
};

struct Cgroup {
  const Hierarchy& hierarchy;
  std::string_view path;

  std::optional<std::uint64_t> read(std::string_view file, std::string_view marker = "") const {
    std::array<char, 640> name{};
    char* end = name.data();
    for (const std::string_view part : {hierarchy.mount, path, file}) {
      end = std::ranges::copy(part, end).out;
    }
    return file.empty() ? std::nullopt : detail::number_after(name.data(), marker);
  }
};

std::size_t physical_memory() { return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * getpagesize()); }

/// Calls `each` with every cgroup that has a limit, from the process's own upwards. A container's mount shows only a
/// subtree, whose top is reached all the same.
template <class Each>
void for_limited_cgroups(Each each) {
  for (const Hierarchy& hierarchy : hierarchies) {
    std::array<char, 512> line{};
    std::optional<std::string_view> path = detail::text_after("/proc/self/cgroup", hierarchy.marker, line);
    while (path) {
      const Cgroup group{hierarchy, *path};
      const std::uint64_t limit = std::min(group.read(hierarchy.limits[0]).value_or(UINT64_MAX),
                                           group.read(hierarchy.limits[1]).value_or(UINT64_MAX));
      // Version 1 writes "no limit" as a number just below 2^63.
      if (limit < INT64_MAX / 2) {
        each(group, limit);
      }
      const std::size_t slash = path->rfind('/');
      if (path->size() <= 1 || slash == std::string_view::npos) {
        break;
      }
      path->remove_suffix(path->size() - slash);
    }
  }
}

bool is_limited(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

}  // namespace

std::size_t usable_memory() noexcept {
  std::size_t least = physical_memory();
  for_limited_cgroups([&](const Cgroup& /*group*/, std::uint64_t limit) { least = std::min(least, limit); });
  return least;
}

Room Room::survey() noexcept {
  Room room;
  room.is_overcommit_strict_ = detail::number_after("/proc/sys/vm/overcommit_memory") == 2;
  room.is_in_limited_cgroup_ = usable_memory() < physical_memory();
  return room;
}

bool Room::are_mappings_limited() const noexcept {
  return is_overcommit_strict_ || is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA);
}

bool Room::holds(std::size_t bytes) const noexcept {
  struct sysinfo machine{};
  bool fits = (sysinfo(&machine) == 0 && std::uint64_t{machine.freeram} * machine.mem_unit >= bytes) ||
              detail::number_after("/proc/meminfo", "MemAvailable:").value_or(0) * 1024 >= bytes;
  if (!is_in_limited_cgroup_) {
    return fits;
  }
  for_limited_cgroups([&](const Cgroup& group, std::uint64_t limit) {
    const std::uint64_t needed = group.read(group.hierarchy.usage).value_or(limit) + bytes;
    fits = fits &&
           (needed <= limit || needed <= limit + group.read("/memory.stat", group.hierarchy.idle_cache).value_or(0));
  });
  return fits;
}

}  // namespace vmcost::preload
