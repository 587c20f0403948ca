// Puts an allocator spec into effect for a new process, and proves that it did. Every function throws InputError.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/allocator_spec.hpp"
#include "support/process.hpp"

namespace vmcost::support {

struct AllocatorSetup {
  /// The file that must own `malloc`, with links resolved.
  std::filesystem::path library;
  /// Preloads it and sets its options. Inherited options of that allocator, and any other allocator in LD_PRELOAD,
  /// are taken out, so that the spec is the whole truth. Other preloads stay.
  EnvironmentChanges environment;
};

/// Finds the library, and checks that it is an allocator and that it accepts every option.
AllocatorSetup prepare_allocator(const AllocatorSpec& spec);

/// Checks that `owner`, the `allocator_in_use().path` of the new process, is `library`.
void verify_allocator(const AllocatorSpec& spec, const std::filesystem::path& library,
                      const std::filesystem::path& owner);

/// How to name `library` in LD_PRELOAD, which splits at spaces and colons. A path with one is opened, and named
/// through procfs; that name holds while this process lives, across exec too.
std::string preload_entry(const std::filesystem::path& library);

}  // namespace vmcost::support
