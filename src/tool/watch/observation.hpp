// What `vmcost watch` saw in one run of a command. Times count from the command's start.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace vmcost::watch {

inline constexpr std::chrono::milliseconds default_above{2};
inline constexpr const char* watch_library = "vmcost-watch.so";
inline constexpr const char* release_library = "libvmcost-preload.so";

struct Call {
  /// `free`, `munmap`, `fork` and so on.
  std::string name;
  /// The size of the block or range. For `malloc_trim` it is what was returned, and for a call on the whole process,
  /// such as `fork`, the resident memory.
  std::optional<std::uint64_t> bytes;
  std::chrono::nanoseconds start{};
  std::chrono::nanoseconds duration{};
  std::chrono::nanoseconds cpu_time{};
  int process = 0;
  std::string thread;
  /// A name that --allocator takes, or else the library's path.
  std::string allocator;
  /// Function names, innermost first.
  std::vector<std::string> stack;
  /// The longest stall that it caused.
  std::optional<std::chrono::nanoseconds> stall;
  /// Whether the process had turned transparent huge pages off for itself.
  bool huge_pages_off = false;
  /// Whether the allocator made the call, as it makes a `madvise` inside `delete`.
  bool by_allocator = false;
  /// Whether the process had never had a second thread.
  bool one_thread = false;
  /// Whether the release preload was loaded, and a clause that says why it left the work to this call.
  bool has_release = false;
  std::string release_stood_aside;
};

/// Whether the call went to the allocator or came from it. A stored file may name `delete`.
inline bool is_allocators_work(const Call& call) {
  return call.by_allocator || call.name == "free" || call.name == "delete" || call.name == "realloc" ||
         call.name == "malloc_trim";
}

/// Whether the call gave memory back. A `realloc` may as well have taken more.
inline bool is_release(const Call& call) {
  return call.name == "free" || call.name == "delete" || call.name == "munmap" ||
         (call.name == "madvise" && call.by_allocator);
}

/// What kept a bystander from running.
enum class Wait { lock, cpu, unknown };

struct Stall {
  std::chrono::nanoseconds start{};
  /// For a wait on a lock, without `cpu_wait`.
  std::chrono::nanoseconds length{};
  std::chrono::nanoseconds cpu_wait{};
  Wait waited_for = Wait::unknown;
  int process = 0;
  std::optional<Call> cause;
};

struct Observation {
  std::vector<std::string> command;
  /// As given to --allocator, or empty.
  std::string allocator;
  /// "exited with code 0" and so on.
  std::string ending;
  std::chrono::nanoseconds elapsed{};
  std::chrono::nanoseconds above{};
  /// The programs that were started and watched, and the bystanders that ran in them.
  std::uint64_t processes = 0;
  std::uint64_t bystanders = 0;

  /// Those with a cause come first, then the other waits for a lock. Each part is longest first.
  std::vector<Stall> stalls;
  /// The causes of stalls come first, then the calls that worked, then those that waited. Each part is longest first.
  std::vector<Call> calls;
  /// What the record had no room for: waits for a lock, calls that worked, and all other stalls and calls.
  std::uint64_t dropped_stalls = 0;
  std::uint64_t dropped_calls = 0;
  std::uint64_t dropped_waits = 0;
  /// What is known to have gone unseen, as sentences.
  std::vector<std::string> unseen;
};

}  // namespace vmcost::watch
