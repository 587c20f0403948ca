// Learns who owns `malloc` in a program that knows nothing of vmcost, by preloading src/probe into it.
#pragma once

#include <filesystem>

#include "os/file.hpp"
#include "support/allocator_setup.hpp"
#include "vmcost/memory/allocator.hpp"

namespace vmcost::tool {

/// For one process.
class Probe {
 public:
  /// Throws InputError if the probe is not installed.
  Probe();

  /// `changes`, with the probe preloaded after all else.
  support::EnvironmentChanges added_to(support::EnvironmentChanges changes) const;

  /// Once the program has run: the allocator that it ran on. Throws InputError unless that is `library`.
  AllocatorInfo verify(const std::filesystem::path& program, const support::AllocatorSpec& spec,
                       const std::filesystem::path& library) const;

 private:
  std::string report_path() const;

  detail::File report_;
};

}  // namespace vmcost::tool
