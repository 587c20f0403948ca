// Gives an allocator to a program that knows nothing of vmcost, and proves with src/preload/probe that it took effect.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "support/allocator_setup.hpp"
#include "tool/results/context.hpp"
#include "tool/subjects/memory_file.hpp"

namespace vmcost::tool {

/// The context key for the programs of a command in which the allocator was seen.
inline constexpr std::string_view witnesses_key = "allocator_seen_in";

/// Every function throws InputError. With an empty SPEC, it changes nothing and verifies nothing.
class Preloading {
 public:
  /// It refuses a program whose file already shows that the allocator cannot take effect.
  Preloading(const std::string& allocator, std::filesystem::path program);

  const support::EnvironmentChanges& environment() const { return setup_.environment; }

  /// The environment, with the probe preloaded after all else and writing to `report`.
  support::EnvironmentChanges with_probe(const MemoryFile& report) const;

  /// Checks that the process which ran the benchmark had the allocator, and records that in `context`.
  void verify_benchmark(const MemoryFile& report, Context& context) const;
  /// The same for every process of a command. The context also names their programs.
  void verify_command(const MemoryFile& report, Context& context) const;

 private:
  /// Checks the records of that event, or all for an empty one, and returns the names of their programs.
  std::set<std::string> verify(const MemoryFile& report, std::string_view event, Context& context) const;

  std::filesystem::path program_;
  std::optional<support::AllocatorSpec> spec_;
  support::AllocatorSetup setup_;
};

}  // namespace vmcost::tool
