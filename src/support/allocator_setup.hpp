// Puts an allocator spec into effect for a new process, and proves that it did. Every function throws InputError.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "preload/release/control.hpp"
#include "support/allocator_spec.hpp"
#include "support/loader.hpp"
#include "support/process.hpp"

namespace vmcost::support {

struct AllocatorSetup {
  /// The file that must own `malloc`, with links resolved.
  std::filesystem::path library;
  /// Preloads it, behind any release, and sets their options. Inherited options of that allocator, and any other
  /// allocator in LD_PRELOAD, are taken out, so that the spec is the whole truth. Other preloads stay.
  EnvironmentChanges environment;
  /// What was so taken out and not put back, such as `arena_max=2` or a library.
  std::vector<std::string> displaced;
};

/// Finds the library, and checks that it is an allocator and that every option takes effect as written.
AllocatorSetup prepare_allocator(const AllocatorSpec& spec);

/// Also checks, without running it, that the spec will take effect in `program`, which find_program() found.
AllocatorSetup prepare_allocator(const AllocatorSpec& spec, const std::filesystem::path& program);

/// The setup's environment, with a mark that tells a benchmark program that it holds the allocator already. The program
/// then skips the search, the trials and the exec, and only verifies who owns `malloc`.
EnvironmentChanges marked_environment(AllocatorSetup setup);

/// The library that must own `malloc`, if the environment was marked. The mark is removed, so that no child inherits
/// it.
std::optional<std::filesystem::path> take_marked_library();

/// Checks what the new process found: that `owner`, its `allocator_in_use().path`, is `library`, and that `release`,
/// its `preload::status()`, is as the spec asks.
void verify_allocator(const AllocatorSpec& spec, const std::filesystem::path& library,
                      const std::filesystem::path& owner, const std::optional<preload::Status>& release);

/// How a result's context records what was so verified.
std::map<std::string, std::string> allocator_context(const AllocatorSpec& spec, const AllocatorInfo& allocator,
                                                     const std::optional<preload::Status>& release);

}  // namespace vmcost::support
