// An allocator as a file, before any process has loaded it. Every function throws InputError.
#pragma once

#include <filesystem>
#include <string>

#include "memory/allocators/kind.hpp"
#include "support/allocator_spec.hpp"

namespace vmcost::support {

struct AllocatorLibrary {
  /// With links resolved.
  std::filesystem::path file;
  /// Null for an allocator that is not known by name.
  const detail::AllocatorKind* kind = nullptr;
  /// Whether it is a mimalloc that was built without its override of malloc.
  bool needs_adapter = false;
};

/// Finds the allocator that has this name or path, and checks that it is one.
AllocatorLibrary find_allocator(const std::string& name_or_path);

/// Checks that every option of `spec`, which are all the allocator's own, takes effect as written. `environment` must
/// preload the library.
void check_options(const AllocatorSpec& spec, const AllocatorLibrary& library, detail::Environment environment);

}  // namespace vmcost::support
