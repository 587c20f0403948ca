// The counters that `vmcost ab` takes of any command, beside its `real_time`.
#pragma once

#include <array>
#include <string_view>

#include "schema/counters.hpp"

namespace vmcost::schema::command {

inline constexpr std::string_view user_time = "user_ns";
inline constexpr std::string_view system_time = "system_ns";
inline constexpr std::string_view peak_memory = "peak_rss_bytes";
/// Of a run that is long enough to sample.
inline constexpr std::string_view mean_memory = "mean_rss_bytes";
/// Of a server.
inline constexpr std::string_view end_memory = "end_rss_bytes";
inline constexpr std::string_view faults = "faults";
/// It needs a bystander inside the command, and so is taken only on request.
inline constexpr std::string_view stall = "stall_max_ns";

inline constexpr std::array metrics{real_time,   user_time,  system_time, peak_memory,
                                    mean_memory, end_memory, faults,      stall};

}  // namespace vmcost::schema::command
