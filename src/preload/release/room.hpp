// Whether the process can afford to let memory wait. Nothing here allocates.
#pragma once

#include <cstddef>

namespace vmcost::preload {

/// The machine's memory, or the least limit of the process's cgroups.
std::size_t usable_memory() noexcept;

/// What can be learnt only from a file is read once, when this is made. Opening one later takes a descriptor's number
/// from under the program's other threads.
class Room {
 public:
  static Room survey() noexcept;

  /// Whether a request can fail for want of memory that is only mapped: under a limit on addresses or on data, and
  /// under strict overcommit. Not every such request passes through the library, so nothing may wait then.
  bool are_mappings_limited() const noexcept;

  /// Whether the machine and every cgroup of the process could take this much more, without more reclaim than that of
  /// idle page cache. It opens files only in a cgroup with a limit, or if the machine has less than this wholly free.
  bool holds(std::size_t bytes) const noexcept;

 private:
  bool is_overcommit_strict_ = false;
  bool is_in_limited_cgroup_ = false;
};

}  // namespace vmcost::preload
