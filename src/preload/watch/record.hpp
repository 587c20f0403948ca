// What the command and the library in the watched program agree on: one block of shared memory, of a fixed size.
// The command owns it, so it outlives a program that crashes or is killed. It is ready when its bytes are zero.
#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <initializer_list>
#include <optional>

#include "os/small_file.hpp"
#include "preload/release/control.hpp"
#include "preload/watch/longest.hpp"

namespace vmcost::watch {

/// Names the file that holds the record.
inline constexpr const char* record_variable = "VMCOST_WATCH_RECORD";

/// Also a point in time, as read from CLOCK_MONOTONIC.
using Duration = std::chrono::nanoseconds;

inline Duration read_clock(clockid_t clock = CLOCK_MONOTONIC) noexcept {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

/// Tells a file from every other, and from its own earlier contents. It is never 0.
inline std::optional<std::uint64_t> identity_of(const char* path) noexcept {
  struct stat file{};
  if (stat(path, &file) != 0) {
    return std::nullopt;
  }
  std::uint64_t hash = file.st_dev;
  for (const std::int64_t part : std::initializer_list<std::int64_t>{
           static_cast<std::int64_t>(file.st_ino), file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec}) {
    hash = (hash * 0x9e3779b97f4a7c15) + static_cast<std::uint64_t>(part);
  }
  return (hash << 1) | 1;
}

/// Grows with each seccomp filter of this process. Before Linux 5.9 it grows only with the first.
inline std::uint64_t filters_in_force() noexcept {
  return detail::number_after("/proc/self/status", "Seccomp:").value_or(0) +
         detail::number_after("/proc/self/status", "Seccomp_filters:").value_or(0);
}

/// A program or a shared library.
struct Module {
  /// identity_of() it, or 0 for a free place.
  std::atomic<std::uint64_t> identity;
  /// Whether a process that ran it as its program has joined the record.
  std::atomic<bool> was_watched;
  std::array<char, 1015> path;
};

struct Frame {
  static constexpr std::uint32_t no_module = UINT32_MAX;

  std::uint32_t module;
  /// A return address, as the module's file numbers it.
  std::uint64_t address;
};

struct SlowCall {
  static constexpr std::uint64_t unknown_bytes = UINT64_MAX;

  std::array<char, 16> name;
  pid_t process;
  std::array<char, 16> thread_name;
  /// Whether the process had turned transparent huge pages off for itself.
  bool huge_pages_off;
  /// Whether the process had never had a second thread.
  bool one_thread;
  /// The size from which the release preload acts, or 0 without it, and what it made of this thread's last such
  /// release.
  std::uint64_t release_above;
  preload::Hindrance hindrance;
  std::uint64_t bytes;
  Duration start;
  Duration duration;
  /// How much of it the thread spent on a CPU.
  Duration cpu_time;
  /// The module that defines `malloc`.
  std::uint32_t allocator;
  std::uint32_t depth;
  /// Innermost first.
  std::array<Frame, 32> stack;
};

constexpr std::optional<std::uint64_t> if_known(std::uint64_t bytes) noexcept {
  return bytes != SlowCall::unknown_bytes ? std::optional(bytes) : std::nullopt;
}

/// A round of a bystander that ended late.
struct LateRound {
  pid_t process;
  /// When it should have ended, and when it did.
  Duration due;
  Duration end;
  /// The parts of the delay that it spent on a lock in the kernel, and waiting for a CPU.
  Duration lock_wait;
  Duration cpu_wait;
};

struct Record {
  static constexpr std::uint64_t signature = 0x766d'7761'7463'6802;

  // Set by the command before the program starts.
  std::uint64_t signed_as;
  /// Shorter calls and stalls are not recorded.
  Duration above;
  /// How long a bystander sleeps in each round.
  Duration period;
  /// The command's own filters_in_force(), such as a container's. A process with more is in a sandbox.
  std::uint64_t filters;

  /// Set once the command has stopped looking, for the processes that live on.
  std::atomic<bool> closed;
  std::atomic<std::uint64_t> processes;
  std::atomic<std::uint64_t> bystanders;
  /// Whether a process was in a sandbox, whether one had threads and no bystander, and whether a bystander was not told
  /// how long it waited for a CPU.
  std::atomic<bool> met_sandbox;
  std::atomic<bool> lacked_bystander;
  std::atomic<bool> lacked_cpu_wait;
  /// Of all rounds, late or not.
  std::atomic<Duration> longest_lock_wait;

  /// A coarse clock that costs one load to read. The command counts a tick each millisecond, after noting its time
  /// at the place that the new count gives. No lock in the program can stop it.
  alignas(128) std::atomic<std::uint32_t> ticks;
  alignas(128) std::array<std::atomic<Duration>, 4096> tick_times;

  std::array<Module, 1024> modules;
  // Each kind has its own room, so that neither the many threads behind one call nor a busy machine can crowd out
  // the events that matter.
  Longest<SlowCall, 4096> working_calls;
  Longest<SlowCall, 1024> waiting_calls;
  Longest<LateRound, 1024> lock_stalls;
  Longest<LateRound, 256> other_stalls;
};

static_assert(std::atomic<Duration>::is_always_lock_free, "a lock would not be shared between processes");

}  // namespace vmcost::watch
