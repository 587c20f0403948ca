// The allocator that this process really runs on. A preload that fails only warns, so ask here and assume nothing.
#pragma once

#include <map>
#include <string>

namespace vmcost {

using AllocatorOptions = std::map<std::string, std::string>;

struct AllocatorInfo {
  /// glibc, jemalloc, mimalloc or tcmalloc; for any other, the name of its file; "unknown" in a static program.
  std::string name;
  /// Empty when the allocator does not say.
  std::string version;
  /// The file that defines `malloc`, with links resolved.
  std::string path;
  /// Those set in the environment, without the allocator's prefix.
  AllocatorOptions options;
};

AllocatorInfo allocator_in_use();

/// Makes the allocator return what free memory it can to the kernel, now. mimalloc does so only for the calling
/// thread's heap and abandoned ones. Throws Unavailable for an allocator that is not known by name.
void purge_allocator();

}  // namespace vmcost
