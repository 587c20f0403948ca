#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "harness/api/sample.hpp"
#include "harness/instruments/resident.hpp"
#include "os/system_files.hpp"

namespace vmcost::bench {

/// The resident memory that the heap gains from here on. Declare it last, after the tables and the threads.
///
/// A heap's size depends on all that was ever done to it. So a question reads it once, at a fixed point of its sequence
/// and before any sample, and every sample reports that reading.
class Footprint {
 public:
  Footprint() {
    // What start-up has freed would otherwise be used again without being counted.
    purge_if_possible();
    before_ = Resident::now();
    // So would the rest of a huge page that start-up has only begun to fill, so all of that page counts as gained.
    if (before_.bytes) {
      const std::string totals = detail::SystemFiles().text("/proc/self/smaps_rollup").value_or("");
      *before_.bytes -= std::min(*before_.bytes, detail::keyed_number(totals, "AnonHugePages").value_or(0));
    }
  }

  std::optional<std::uint64_t> gained_bytes() const { return Resident::now().held_since(before_); }
  std::optional<double> overhead_ratio(std::size_t live_bytes) const { return share(gained_bytes(), live_bytes); }

 private:
  Resident before_;
};

}  // namespace vmcost::bench
