// Child processes that cannot outlive their owner. supervisor/supervisor.hpp has the other side.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "memory/allocators/environment.hpp"
#include "os/file.hpp"
#include "supervisor/supervisor.hpp"

namespace vmcost::support {

using supervisor::Role;

/// Changes to the parent's environment. A variable without a value is removed.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

/// The changes that turn this process's environment into `wanted`.
EnvironmentChanges changes_for(const detail::Environment& wanted);

struct ProcessSpec {
  /// No shell reads these. A program named without a slash is looked up in the parent's PATH.
  std::vector<std::string> argv;
  EnvironmentChanges environment;
  /// Empty for the parent's.
  std::filesystem::path directory;
  Role role = Role::plain;
  /// If given, it receives the standard output piece by piece, and the result holds none.
  std::function<void(std::string_view)> on_output;
};

struct ProcessResult {
  enum class End { exited, signalled, timed_out, wanted_terminal, interrupted };

  End end = End::exited;
  /// The exit code or the signal's number.
  int code = 0;
  /// Of each stream only the last 64 to 128 MiB are kept.
  std::string out;
  std::string err;
  std::chrono::nanoseconds elapsed{};
  supervisor::Usage usage;
  /// In the foreground: whether somebody asked it to end, as Ctrl-C does. A server often answers that with code 0.
  bool was_asked_to_stop = false;
  /// In the foreground: whether anything that it started is still running.
  bool left_processes = false;

  bool exited_with(int exit_code) const { return end == End::exited && code == exit_code; }
  bool succeeded() const { return exited_with(0); }
  /// "exited with code 2", "was killed by signal 11 (Segmentation fault)" and so on.
  std::string ending() const;
};

/// A running program. It is killed when this object is destroyed, and when this process dies, even by SIGKILL.
///
/// Once it has started one in the foreground, this process, which must have one thread, takes no signal but those of
/// job control, and passes the others on. So it lives to say what it saw, and should then leave through end_as().
class Process {
 public:
  /// Throws std::system_error if the program cannot be started.
  explicit Process(const ProcessSpec& spec);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return report_.command; }
  std::chrono::nanoseconds age() const { return std::chrono::steady_clock::now() - started_; }
  /// The program and all that it has started, as far as they still exist.
  std::vector<pid_t> descendants() const;

  /// Collects output, also that of a process `beside` it, and says whether the program has ended. It gives up after
  /// `limit`, when the other process ends, and when `interrupted()`.
  bool ends_within(std::chrono::nanoseconds limit, Process* beside = nullptr);

  /// Waits until the program ends, `timeout` has passed since its start, or `interrupted()`. Then it kills what is left
  /// and hands over the result, with the output so far.
  ProcessResult wait(std::chrono::nanoseconds timeout = std::chrono::nanoseconds::max());

  /// Sends SIGTERM to each process of a server.
  void ask_to_stop();

 private:
  void start_supervisor(const ProcessSpec& spec);
  bool read_report();
  /// Reads one piece of each stream, and says whether there was any.
  bool read_output();
  void pass_signal_on();
  void stop() noexcept;

  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::function<void(std::string_view)> on_output_;
  pid_t supervisor_ = -1;
  detail::File line_;
  detail::File out_;
  detail::File err_;
  detail::File signals_;
  supervisor::Report report_;
  bool has_ended_ = false;
  ProcessResult result_;
};

ProcessResult run_process(const ProcessSpec& spec, std::chrono::nanoseconds timeout);

/// Replaces this process with `program`. Throws std::system_error if it cannot.
[[noreturn]] void become(const std::filesystem::path& program, std::vector<std::string> argv,
                         const EnvironmentChanges& environment);

/// Ends this process by the signal that ended the program, if one did, and else returns the program's exit code.
int end_as(const ProcessResult& result);

/// The words as one line that a POSIX shell reads back as the same words.
std::string shell_line(const std::vector<std::string>& words);

}  // namespace vmcost::support
