// What the probe and `vmcost ab` agree on.
#pragma once

#include <cstddef>
#include <iomanip>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "preload/release/control.hpp"
#include "vmcost/memory/allocator.hpp"

namespace vmcost::probe {

/// Names the memory file that the probe appends its records to, as `/proc/PID/fd/N`. The program inherits it as N.
inline constexpr const char* report_variable = "VMCOST_PROBE_REPORT";

/// What the probe found as one process started.
struct Sighting {
  /// The last part of its first argument, and the file that it runs.
  std::string name;
  std::string file;
  AllocatorInfo allocator;
  /// Nothing without libvmcost-preload.so.
  std::optional<preload::Status> release;
};

inline std::string record_of(const Sighting& seen) {
  const preload::Status status = seen.release.value_or(preload::Status());
  std::ostringstream text;
  for (const std::string& word :
       {seen.name, seen.file, seen.allocator.name, seen.allocator.version, seen.allocator.path,
        std::string(seen.release ? name_of(status.settings.strategy) : "")}) {
    text << std::quoted(word);
  }
  text << status.settings.above_bytes << ' ' << status.settings.limit_bytes << ' ' << status.handles_heap << ' '
       << seen.allocator.options.size();
  for (const auto& [option, value] : seen.allocator.options) {
    text << std::quoted(option) << std::quoted(value);
  }
  return text.str() + '\n';
}

inline std::vector<Sighting> sightings_in(const std::string& records) {
  std::vector<Sighting> all;
  std::istringstream text(records);
  for (Sighting seen; text >> std::quoted(seen.name); seen = {}) {
    std::string strategy;
    for (std::string* word :
         {&seen.file, &seen.allocator.name, &seen.allocator.version, &seen.allocator.path, &strategy}) {
      text >> std::quoted(*word);
    }
    preload::Status status;
    std::size_t options = 0;
    text >> status.settings.above_bytes >> status.settings.limit_bytes >> status.handles_heap >> options;
    for (std::string option; options-- > 0 && text >> std::quoted(option);) {
      text >> std::quoted(seen.allocator.options[option]);
    }
    if (const auto known = from_name<Strategy>(strategy)) {
      status.settings.strategy = *known;
      seen.release = status;
    }
    all.push_back(seen);
  }
  return all;
}

}  // namespace vmcost::probe
