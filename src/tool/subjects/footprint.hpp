// The resident memory of a command's processes, seen from outside.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "support/process.hpp"

namespace vmcost::tool {

/// Samples the counters that the kernel keeps anyway, which takes no lock that the command could wait for.
class Footprint {
 public:
  /// Returns the time until the next sample is due, which keeps sampling to a fiftieth of a CPU.
  std::chrono::nanoseconds sample(const support::Process& command);

  /// Over the time since this object was made: every process's own memory, and the most that one has of files and of
  /// shared memory. Nothing without a sample.
  std::optional<double> mean_bytes() const;

  /// The program that held the most memory for the longest. Empty without a sample.
  std::filesystem::path main_program() const;

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  double seconds_ = 0;
  double byte_seconds_ = 0;
  std::map<std::filesystem::path, double> by_program_;
};

/// With each shared page divided among the processes that map it. The kernel walks their page tables for this, which
/// holds them up. Nothing if one of them may not be looked into.
std::optional<double> exact_resident_bytes(const support::Process& command);

}  // namespace vmcost::tool
