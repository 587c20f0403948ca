// Every command that vmcost starts is the child of a supervisor: a process that accounts for the command and all its
// descendants, and that outlives its owner long enough to end them. support/process.hpp is the owner's side.
//
// The two share a socket, the line. The supervisor sends a Report when the command has started, and another when all
// is over. When the owner closes the line, or dies, the supervisor kills the command.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <cstdint>

namespace vmcost::supervisor {

enum class Role {
  /// It has empty input, default signal handling and a process group of its own. When it ends, so does all that it
  /// started, daemons included.
  plain,
  /// The same, with a true peak of memory, and with both streams in one, in the order in which they were written.
  measured,
  /// As `measured`, but it lasts as long as any of its processes, unless the first one fails. So it may be a daemon.
  server,
  /// It runs as if its owner were not there, with the owner's streams, terminal, process group and signal settings.
  /// What it leaves running is left alone.
  foreground
};

/// Of the command and all its descendants, from its exec onwards.
struct Usage {
  std::int64_t user_ns = 0;
  std::int64_t system_ns = 0;
  std::int64_t faults = 0;
  /// Of the largest process.
  std::int64_t peak_rss_bytes = 0;
};

struct Report {
  pid_t command = 0;
  /// The errno of a command that could not be started, or 0.
  int start_error = 0;
  /// It shows a stop if the command was killed because it waited for the terminal.
  int wait_status = 0;
  bool left_processes = false;
  std::int64_t wall_ns = 0;
  Usage usage;
};

/// From the owner: a signal for a command in the foreground, or the news that a server is being stopped.
struct Notice {
  int signal = 0;
  pid_t sender = 0;
};

/// Marks each of the command's variables on its way through vmcost-supervisor, whose loader must not obey them.
inline constexpr char hidden_variable = '-';

struct Task {
  int line = -1;
  Role role = Role::plain;
  char** argv = nullptr;
  char** envp = nullptr;
  /// The signals that are blocked in the command.
  sigset_t mask{};
};

/// Becomes the supervisor. Every signal must be blocked, and the standard streams must be the command's. It allocates
/// nothing, so it may follow a fork in a program with threads.
[[noreturn]] void supervise(const Task& task);

}  // namespace vmcost::supervisor
