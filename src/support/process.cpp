#include "support/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include <fmt/format.h>

#include "os/check.hpp"
#include "support/interrupt.hpp"
#include "support/units.hpp"

namespace vmcost::support {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using detail::File;

struct Pipe {
  File reader;
  File writer;
};

/// Keeps clear of 0 to 2, which a parent started with closed streams would be given and the child is about to replace.
File above_standard_streams(const File& original) {
  File copy(fcntl(original.descriptor(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (!copy) {
    detail::throw_errno("fcntl", original.descriptor(), "F_DUPFD_CLOEXEC");
  }
  return copy;
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    detail::throw_errno("pipe2");
  }
  const Pipe low{File(ends[0]), File(ends[1])};
  return {above_standard_streams(low.reader), above_standard_streams(low.writer)};
}

/// The child starts with every signal blocked, so that none of the parent's handlers can run in it.
pid_t fork_with_signals_blocked() {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t pid = fork();
  const int error = errno;
  if (pid != 0) {
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }
  if (pid < 0) {
    detail::throw_system_error(error, "fork()");
  }
  return pid;
}

void restore_default_signals() {
  for (int signal = 1; signal < NSIG; ++signal) {
    std::signal(signal, SIG_DFL);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

std::vector<std::string> changed_environment(const EnvironmentChanges& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!changes.contains(std::string(*entry, std::strcspn(*entry, "=")))) {
      entries.emplace_back(*entry);
    }
  }
  for (const auto& [name, value] : changes) {
    if (value) {
      entries.push_back(name + '=' + *value);
    }
  }
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

int reap(pid_t pid) {
  int status = 0;
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

/// Appends one read's worth without waiting, and says whether there was any. Closes `stream` at its end.
bool read_some(File& stream, std::string& text) {
  constexpr std::size_t kept = std::size_t{64} << 20;
  std::array<char, 16384> buffer;
  const ssize_t count = stream ? read(stream.descriptor(), buffer.data(), buffer.size()) : 0;
  if (count == 0) {
    stream = File();
  }
  if (count <= 0) {
    return false;
  }
  text.append(buffer.data(), static_cast<std::size_t>(count));
  if (text.size() > 2 * kept) {
    text.erase(0, text.size() - kept);
  }
  return true;
}

}  // namespace

std::string ProcessResult::ending() const {
  switch (end) {
    case End::exited:
      return fmt::format("exited with code {}", code);
    case End::signalled:
      return fmt::format("was killed by signal {} ({})", code, strsignal(code));
    case End::timed_out:
      return fmt::format("timed out after {}", readable_time(static_cast<double>(elapsed.count())));
    case End::interrupted:
      break;
  }
  return "was interrupted";
}

Process::Process(const ProcessSpec& spec) : started_(Clock::now()) {
  // An ignored SIGCHLD, which is inherited, would make the kernel discard the exit status.
  if (struct sigaction action{}; sigaction(SIGCHLD, nullptr, &action) == 0 && action.sa_handler == SIG_IGN) {
    std::signal(SIGCHLD, SIG_DFL);
  }
  start_guardian();
  try {
    start_child(spec);
  } catch (...) {
    stop();
    throw;
  }
}

Process::~Process() { stop(); }

// PR_SET_PDEATHSIG reaches only the child itself, not what a wrapper script starts. So the group is led by a process
// that sleeps on a pipe which only the parent holds open, and kills the group when that closes.
void Process::start_guardian() {
  Pipe lifeline = make_pipe();
  guardian_ = fork_with_signals_blocked();
  if (guardian_ == 0) {
    setpgid(0, 0);
    close(lifeline.writer.descriptor());
    dup2(lifeline.reader.descriptor(), STDIN_FILENO);
#ifdef SYS_close_range
    syscall(SYS_close_range, STDIN_FILENO + 1, ~0U, 0);
#endif
    char unused = 0;
    while (read(STDIN_FILENO, &unused, 1) < 0 && errno == EINTR) {
    }
    kill(-getpid(), SIGKILL);
    _exit(0);
  }
  setpgid(guardian_, guardian_);
  lifeline_ = std::move(lifeline.writer);
}

void Process::start_child(const ProcessSpec& spec) {
  // Nothing may be allocated after the fork: another thread could be holding the allocator's lock.
  const std::string& program = spec.argv.at(0);
  std::vector<std::string> words = spec.argv;
  std::vector<std::string> variables = changed_environment(spec.environment);
  const std::vector<char*> argv = pointers_to(words);
  const std::vector<char*> envp = pointers_to(variables);
  const File no_input = make_pipe().reader;
  Pipe out = make_pipe();
  Pipe err = make_pipe();
  Pipe failure = make_pipe();
  const pid_t parent = getpid();

  child_ = fork_with_signals_blocked();
  if (child_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (setpgid(0, guardian_) == 0 && getppid() == parent && dup2(no_input.descriptor(), STDIN_FILENO) >= 0 &&
        dup2(out.writer.descriptor(), STDOUT_FILENO) >= 0 && dup2(err.writer.descriptor(), STDERR_FILENO) >= 0 &&
        (spec.directory.empty() || chdir(spec.directory.c_str()) == 0)) {
      restore_default_signals();
      execvpe(program.c_str(), argv.data(), envp.data());
    }
    const int error = errno;
    _exit(write(failure.writer.descriptor(), &error, sizeof error) < 0 ? 126 : 127);
  }

  failure.writer = File();
  if (int error = 0; TEMP_FAILURE_RETRY(read(failure.reader.descriptor(), &error, sizeof error)) > 0) {
    detail::throw_system_error(error, "cannot run " + program);
  }
  out_ = std::move(out.reader);
  err_ = std::move(err.reader);
  fcntl(out_.descriptor(), F_SETFL, O_NONBLOCK);
  fcntl(err_.descriptor(), F_SETFL, O_NONBLOCK);
}

bool Process::has_ended() const {
  siginfo_t info{};
  if (waitid(P_PID, static_cast<id_t>(child_), &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
    detail::throw_errno("waitid", child_);
  }
  return info.si_pid != 0;
}

int Process::stop() noexcept {
  int status = 0;
  if (guardian_ > 0) {
    kill(-guardian_, SIGKILL);
    reap(std::exchange(guardian_, -1));
  }
  if (child_ > 0) {
    kill(child_, SIGKILL);  // It may have left the group.
    status = reap(std::exchange(child_, -1));
  }
  return status;
}

ProcessResult Process::wait(std::chrono::nanoseconds timeout) {
  using End = ProcessResult::End;
  // The child may be measuring, so wake seldom. Before Linux 5.3 there is no pidfd, and the sign that it is about to
  // end is that its streams close. A second also bounds the delay for a signal that arrives just before the poll.
  const File exit_event(static_cast<int>(syscall(SYS_pidfd_open, child_, 0)));
  ProcessResult result;
  while (!has_ended()) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(timeout - (Clock::now() - started_));
    if (interrupted() || left <= 0ms) {
      result.end = interrupted() ? End::interrupted : End::timed_out;
      break;
    }
    const auto nap = std::min(left, exit_event || out_ || err_ ? 1000ms : 2ms);
    std::array<pollfd, 3> events{
        {{out_.descriptor(), POLLIN}, {err_.descriptor(), POLLIN}, {exit_event.descriptor(), POLLIN}}};
    poll(events.data(), events.size(), static_cast<int>(nap.count()));
    read_some(out_, result.out);
    read_some(err_, result.err);
  }
  result.elapsed = Clock::now() - started_;

  const int status = stop();
  while (read_some(out_, result.out) || read_some(err_, result.err)) {
  }
  if (result.end == End::exited) {
    result.end = WIFSIGNALED(status) ? End::signalled : End::exited;
    result.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
  }
  return result;
}

ProcessResult run_process(const ProcessSpec& spec, std::chrono::nanoseconds timeout) {
  return Process(spec).wait(timeout);
}

std::string shell_line(const std::vector<std::string>& words) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
  std::string line;
  for (const std::string& word : words) {
    line += line.empty() ? "" : " ";
    if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) {
      line += word;
      continue;
    }
    line += '\'';
    for (const char letter : word) {
      line += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    }
    line += '\'';
  }
  return line;
}

}  // namespace vmcost::support
