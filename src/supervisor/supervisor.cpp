#include "supervisor/supervisor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <ctime>

namespace vmcost::supervisor {
namespace {

constexpr std::int64_t second = 1'000'000'000;

std::int64_t now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (time.tv_sec * second) + time.tv_nsec;
}

std::int64_t since(const timeval& start, const timeval& end) {
  const std::int64_t passed = ((end.tv_sec - start.tv_sec) * second) + ((end.tv_usec - start.tv_usec) * 1000);
  return passed > 0 ? passed : 0;
}

sigset_t only(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  return set;
}

/// Says whether there was a child that this process may kill.
bool kill_children() {
  const int list = open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
  bool killed = false;
  pid_t child = 0;
  for (char letter = 0; read(list, &letter, 1) == 1; child = letter == ' ' ? 0 : (child * 10) + (letter - '0')) {
    killed |= letter == ' ' && child > 0 && kill(child, SIGKILL) == 0;
  }
  close(list);
  return killed;
}

class Supervisor {
 public:
  explicit Supervisor(const Task& task) : task_(task), is_foreground_(task.role == Role::foreground) {}

  void run() {
    report_.start_error = start();
    tell_owner();
    if (report_.start_error == 0) {
      await_end();
      report_.wall_ns = now() - start_->time;
      clean_up();
      account();
      tell_owner();
    }
  }

 private:
  /// What the child knows just before its exec, in memory that it shares with its parent.
  struct Start {
    std::int64_t time = 0;
    rusage used{};
    int error = 0;
  };

  void tell_owner() const { send(task_.line, &report_, sizeof report_, MSG_NOSIGNAL); }

  /// Returns an errno, or 0 once the command runs.
  int start() {
    // What ends the owner, such as a signal to its group or to every process of its name, must not end this too.
    prctl(PR_SET_NAME, "supervisor");
    if (!is_foreground_) {
      setpgid(0, 0);
    }
    // A process that leaves the command's group, as a daemon does, becomes a child of this one when its parent dies.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    // While SIGCHLD is ignored, the kernel discards a child's exit status.
    const auto inherited_action = std::signal(SIGCHLD, SIG_DFL);
    const sigset_t awaited = only(SIGCHLD);
    child_events_ = signalfd(-1, &awaited, SFD_CLOEXEC);
    void* const shared = mmap(nullptr, sizeof(Start), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    std::array<int, 2> closed_by_exec{};
    if (child_events_ < 0 || shared == MAP_FAILED || pipe2(closed_by_exec.data(), O_CLOEXEC) != 0) {
      return errno;
    }
    start_ = static_cast<Start*>(shared);
    const pid_t supervisor = getpid();
    report_.command = fork();
    if (report_.command < 0) {
      return errno;
    }
    if (report_.command == 0) {
      std::signal(SIGCHLD, inherited_action);
      become_command(supervisor);
    }
    close(closed_by_exec[1]);
    char nothing = 0;
    return read(closed_by_exec[0], &nothing, 1) < 0 ? errno : start_->error;
  }

  [[noreturn]] void become_command(pid_t supervisor) const {
    if (!is_foreground_) {
      setpgid(0, 0);
      for (int signal = 1; signal < NSIG; ++signal) {
        std::signal(signal, SIG_DFL);
      }
    }
    fcntl(task_.line, F_SETFD, FD_CLOEXEC);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == supervisor) {
      sigprocmask(SIG_SETMASK, &task_.mask, nullptr);
      getrusage(RUSAGE_SELF, &start_->used);
      start_->time = now();
      execvpe(task_.argv[0], task_.argv, task_.envp);
    }
    start_->error = errno;
    _exit(EXIT_FAILURE);
  }

  void await_end() {
    std::array<pollfd, 2> events{{{task_.line, POLLIN, 0}, {child_events_, POLLIN, 0}}};
    for (bool goes_on = true; goes_on;) {
      if (poll(events.data(), events.size(), -1) > 0) {
        goes_on = events[0].revents != 0 ? hear_owner() : reap();
      }
    }
  }

  /// Says whether the owner is still there.
  bool hear_owner() {
    Notice notice;
    if (read(task_.line, &notice, sizeof notice) <= 0) {
      return false;
    }
    is_being_stopped_ = true;
    if (is_foreground_ && is_running_ && !has_reached_command(notice)) {
      kill(report_.command, notice.signal);
    }
    return true;
  }

  /// A signal does not tell whether it went to one process or, like Ctrl-C, to the whole group. To pass on the second
  /// kind would deliver it twice, and to many programs a second SIGINT means "do not save". But this process is in
  /// that group too, and so has the signal pending.
  bool has_reached_command(const Notice& notice) const {
    const sigset_t asked = only(notice.signal);
    const timespec at_once{};
    siginfo_t pending{};
    return sigtimedwait(&asked, &pending, &at_once) > 0 && pending.si_pid == notice.sender &&
           getpgid(report_.command) == getpgrp();
  }

  /// Collects the children that have ended, and says whether the work goes on.
  bool reap() {
    signalfd_siginfo event{};
    if (read(child_events_, &event, sizeof event) < 0) {
      return false;
    }
    int status = 0;
    pid_t child = 0;
    while ((child = waitpid(-1, &status, WNOHANG | (is_foreground_ ? 0 : WUNTRACED))) > 0) {
      // Only the group in the foreground may use the terminal, so this stop would last for ever.
      if (WIFSTOPPED(status) && (WSTOPSIG(status) == SIGTTIN || WSTOPSIG(status) == SIGTTOU)) {
        report_.wait_status = status;
        return false;
      }
      if (!WIFSTOPPED(status) && child == report_.command && is_running_) {
        report_.wait_status = status;
        is_running_ = false;
      }
    }
    report_.left_processes = child == 0;
    const bool serves_on = task_.role == Role::server && (report_.wait_status == 0 || is_being_stopped_);
    return is_running_ || (serves_on && report_.left_processes);
  }

  void clean_up() const {
    if (!is_foreground_) {
      kill(-report_.command, SIGKILL);
    }
    if (is_running_ && kill(report_.command, SIGKILL) == 0) {
      waitpid(report_.command, nullptr, 0);
    }
    while (!is_foreground_ && kill_children()) {
      for (pid_t ended = wait(nullptr); ended > 0;) {
        ended = waitpid(-1, nullptr, WNOHANG);
      }
    }
  }

  void account() {
    rusage used{};
    getrusage(RUSAGE_CHILDREN, &used);
    const rusage& before = start_->used;
    report_.usage = {.user_ns = since(before.ru_utime, used.ru_utime),
                     .system_ns = since(before.ru_stime, used.ru_stime),
                     .faults = used.ru_minflt + used.ru_majflt - before.ru_minflt - before.ru_majflt,
                     .peak_rss_bytes = used.ru_maxrss * 1024};
  }

  Task task_;
  bool is_foreground_;
  bool is_running_ = true;
  bool is_being_stopped_ = false;
  int child_events_ = -1;
  Start* start_ = nullptr;
  Report report_;
};

}  // namespace

void supervise(const Task& task) {
  Supervisor(task).run();
  _exit(EXIT_SUCCESS);
}

}  // namespace vmcost::supervisor
