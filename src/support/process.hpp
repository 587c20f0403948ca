// Child processes that cannot outlive their owner.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "os/file.hpp"

namespace vmcost::support {

/// Changes to the parent's environment. A variable without a value is removed.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

struct ProcessSpec {
  /// No shell reads these. A program named without a slash is looked up in the parent's PATH.
  std::vector<std::string> argv;
  EnvironmentChanges environment;
  /// Empty for the parent's.
  std::filesystem::path directory;
};

struct ProcessResult {
  enum class End { exited, signalled, timed_out, interrupted };

  End end = End::exited;
  /// The exit code or the signal's number.
  int code = 0;
  std::string out;
  std::string err;
  std::chrono::nanoseconds elapsed{};

  bool exited_with(int exit_code) const { return end == End::exited && code == exit_code; }
  bool succeeded() const { return exited_with(0); }
  /// "exited with code 2", "was killed by signal 11 (Segmentation fault)" and so on.
  std::string ending() const;
};

/// A running program, with empty input, captured output and default signal handling. It has a process group of
/// its own, which is killed when the program ends, when this object is destroyed, and when the parent dies, even by
/// SIGKILL. The thread that starts it must outlive it.
class Process {
 public:
  /// Throws std::system_error if the program cannot be started.
  explicit Process(const ProcessSpec& spec);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return child_; }

  /// Collects output until the program ends, `timeout` has passed since its start, or `interrupted()`. Call it once.
  /// Of each stream only the last 64 to 128 MiB are kept.
  ProcessResult wait(std::chrono::nanoseconds timeout);

 private:
  void start_guardian();
  void start_child(const ProcessSpec& spec);
  bool has_ended() const;
  /// Kills the group and returns the child's wait status.
  int stop() noexcept;

  pid_t guardian_ = -1;
  pid_t child_ = -1;
  detail::File lifeline_;
  detail::File out_;
  detail::File err_;
  std::chrono::steady_clock::time_point started_;
};

ProcessResult run_process(const ProcessSpec& spec, std::chrono::nanoseconds timeout);

/// The words as one line that a POSIX shell reads back as the same words.
std::string shell_line(const std::vector<std::string>& words);

}  // namespace vmcost::support
