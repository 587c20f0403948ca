// Whether this process is watched. While it is not, every call passes straight through, and the library makes no system
// call of its own.
#pragma once

#include <atomic>
#include <cstdint>

#include "preload/watch/record.hpp"

namespace vmcost::watch {

/// Null until attach() has succeeded.
inline constinit Record* record = nullptr;

/// The record's ticks, or else a clock that stands still.
inline constinit const std::atomic<std::uint32_t> no_ticks{0};
inline constinit const std::atomic<std::uint32_t>* ticks = &no_ticks;

/// The seccomp filters that the program has installed, or is installing. Any of them may kill it for a call of ours.
inline constinit std::atomic<int> own_filters{0};

/// Whether the release preload is loaded. If it is, asking for its status takes no lock and no system call.
inline constinit bool has_release = false;

inline bool is_watched() noexcept { return record != nullptr && own_filters == 0 && !record->closed; }

/// Maps the record that the environment names, and says whether to watch. No descriptor stays open, so the program may
/// close or reuse any. A forked child inherits the mapping, and a new program attaches afresh.
bool attach() noexcept;

}  // namespace vmcost::watch
