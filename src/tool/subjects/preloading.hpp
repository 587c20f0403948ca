// Gives an allocator to a program that knows nothing of vmcost, and proves with src/preload/probe that it took effect.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "support/allocator_setup.hpp"
#include "tool/results/context.hpp"
#include "tool/subjects/launch.hpp"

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

  /// Checks that every process which reported had the allocator and its options, and that `main_program`, if it is
  /// known, was among them. Records all that in `context`.
  void verify(const MemoryFile& report, const std::filesystem::path& main_program, Context& context) const;

 private:
  std::filesystem::path program_;
  std::optional<support::AllocatorSpec> spec_;
  support::AllocatorSetup setup_;
};

}  // namespace vmcost::tool
