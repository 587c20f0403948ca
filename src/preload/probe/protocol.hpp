// What the probe and `vmcost ab` agree on.
#pragma once

#include <cstddef>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

#include "preload/release/control.hpp"

namespace vmcost::probe {

/// Names the existing file that the probe appends its records to.
inline constexpr const char* report_variable = "VMCOST_PROBE_REPORT";

/// A record is the event, the allocator's name, version and path, the program's name and the release's status, each
/// ended by a zero byte.
inline constexpr std::size_t record_fields = 6;

/// Empty without libvmcost-preload.so.
inline std::string status_field(const std::optional<preload::Status>& status) {
  return !status
             ? ""
             : std::string(name_of(status->settings.strategy)) + ' ' + std::to_string(status->settings.above_bytes) +
                   ' ' + std::to_string(status->settings.limit_bytes) + (status->handles_heap ? " 1" : " 0");
}

inline std::optional<preload::Status> status_in(const std::string& field) {
  preload::Status status;
  std::string strategy;
  std::istringstream words(field);
  words >> strategy >> status.settings.above_bytes >> status.settings.limit_bytes >> status.handles_heap;
  status.settings.strategy = from_name<Strategy>(strategy).value_or(Strategy::direct);
  return words ? std::optional(status) : std::nullopt;
}

/// A process was started without a benchmark's arguments.
inline constexpr std::string_view passed = "passed";
/// A process was started with the benchmark's arguments.
inline constexpr std::string_view started = "started";
/// Such a process ended, having left no work to a child: it was the benchmark itself, not a wrapper.
inline constexpr std::string_view worked_alone = "worked_alone";

}  // namespace vmcost::probe
