#include "tool/watch/foreground.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

#include "os/check.hpp"
#include "support/exit_code.hpp"
#include "support/text.hpp"

namespace vmcost::watch {
namespace {

using End = support::ProcessResult::End;

sigset_t only(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  return set;
}

/// The child dies with this process.
pid_t fork_dependent() {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) {
    detail::throw_errno("fork");
  }
  if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)) {
    _exit(1);
  }
  return child;
}

}  // namespace

Foreground::Foreground(const std::vector<std::string>& command, const support::EnvironmentChanges& environment) {
  sigfillset(&awaited_);
  for (const int job_control : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT}) {
    sigdelset(&awaited_, job_control);
  }
  sigset_t inherited_mask;
  sigprocmask(SIG_BLOCK, &awaited_, &inherited_mask);
  // While SIGCHLD is ignored, the kernel discards a child's exit status.
  const auto inherited_action = std::signal(SIGCHLD, SIG_DFL);
  // The command's orphans stay among this process's descendants, where they can be found.
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  command_ = fork_dependent();
  if (command_ == 0) {
    std::signal(SIGCHLD, inherited_action);
    sigprocmask(SIG_SETMASK, &inherited_mask, nullptr);
    support::become(command.front(), command, environment);
  }
  start_witness();
}

Foreground::~Foreground() { stop_witness(); }

// A signal does not tell whether it went to one process or, like Ctrl-C, to the whole group. Passing on the second
// kind would deliver it twice, and to many programs a second SIGINT means "do not save". So another member of the
// group, which nobody addresses, is asked whether it got the signal too.
void Foreground::start_witness() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    detail::throw_errno("socketpair");
  }
  line_to_witness_ = detail::File(ends[0]);
  const detail::File line(ends[1]);
  witness_ = fork_dependent();
  if (witness_ == 0) {
    prctl(PR_SET_NAME, "signal-witness");
    for (int signal = 0; read(line.descriptor(), &signal, sizeof signal) > 0;) {
      const sigset_t asked = only(signal);
      const timespec now{};
      const bool got_it = sigtimedwait(&asked, nullptr, &now) == signal;
      send(line.descriptor(), &got_it, sizeof got_it, MSG_NOSIGNAL);
    }
    _exit(0);
  }
}

void Foreground::stop_witness() {
  if (witness_ > 0) {
    kill(witness_, SIGKILL);
    waitpid(std::exchange(witness_, -1), nullptr, 0);
  }
}

bool Foreground::has_reached_command(int signal) const {
  bool went_to_group = false;
  return send(line_to_witness_.descriptor(), &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
         read(line_to_witness_.descriptor(), &went_to_group, sizeof went_to_group) > 0 && went_to_group &&
         getpgid(command_) == getpgrp();
}

std::optional<support::ProcessResult> Foreground::wait(std::chrono::nanoseconds limit) {
  const timespec timeout{0, limit.count()};
  const int signal = sigtimedwait(&awaited_, nullptr, &timeout);
  was_interrupted_ = was_interrupted_ || signal == SIGINT || signal == SIGTERM;
  if (signal == SIGCHLD) {
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      witness_ = ended == witness_ ? -1 : witness_;
      if (ended == command_) {
        return WIFSIGNALED(status) ? support::ProcessResult{.end = End::signalled, .code = WTERMSIG(status)}
                                   : support::ProcessResult{.end = End::exited, .code = WEXITSTATUS(status)};
      }
    }
  } else if (signal > 0 && !has_reached_command(signal)) {
    kill(command_, signal);
  }
  return std::nullopt;
}

bool Foreground::left_processes() {
  stop_witness();
  pid_t ended = 0;
  do {
    ended = waitpid(-1, nullptr, WNOHANG);
  } while (ended > 0);
  return ended == 0;
}

int end_as(const support::ProcessResult& result) {
  if (result.end == End::signalled) {
    prctl(PR_SET_DUMPABLE, 0);  // A core dump of this process could replace the command's.
    std::signal(result.code, SIG_DFL);
    const sigset_t fatal = only(result.code);
    sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
    std::raise(result.code);
    return 128 + result.code;  // The first process of a container cannot be ended so.
  }
  return result.code;
}

}  // namespace vmcost::watch
