#include "support/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

#include <fmt/format.h>

#include "os/check.hpp"
#include "support/interrupt.hpp"
#include "support/own_files.hpp"
#include "support/units.hpp"

namespace vmcost::support {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using End = ProcessResult::End;
using detail::File;

struct Channel {
  File ours;
  File theirs;
};

/// Keeps clear of 0 to 2, which a parent started with closed streams would be given and the child is about to replace.
File above_standard_streams(const File& original) {
  File copy(fcntl(original.descriptor(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (!copy) {
    detail::throw_errno("fcntl", original.descriptor(), "F_DUPFD_CLOEXEC");
  }
  return copy;
}

/// A pipe for us to read, or a socket.
Channel make_channel(bool is_two_way = false) {
  std::array<int, 2> ends{};
  if ((is_two_way ? socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()) : pipe(ends.data())) != 0) {
    detail::throw_errno(is_two_way ? "socketpair" : "pipe");
  }
  const Channel low{File(ends[0]), File(ends[1])};
  return {above_standard_streams(low.ours), above_standard_streams(low.theirs)};
}

/// Words in the form that exec takes.
class CStrings {
 public:
  explicit CStrings(std::vector<std::string> words) : words_(std::move(words)), pointers_(words_.size() + 1) {
    std::ranges::transform(words_, pointers_.begin(), [](std::string& word) { return word.data(); });
  }
  char** get() { return pointers_.data(); }

 private:
  std::vector<std::string> words_;
  std::vector<char*> pointers_;
};

std::vector<std::string> changed_environment(const EnvironmentChanges& changes, const std::string& prefix = "") {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!changes.contains(std::string(*entry, std::strcspn(*entry, "=")))) {
      entries.push_back(prefix + *entry);
    }
  }
  for (const auto& [name, value] : changes) {
    if (value) {
      entries.push_back(fmt::format("{}{}={}", prefix, name, *value));
    }
  }
  return entries;
}

/// From now on, this process's signals arrive in the file. Those of job control still stop it with its group.
File divert_signals(const sigset_t& inherited_mask) {
  sigset_t diverted;
  sigfillset(&diverted);
  for (const int signal : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGCHLD}) {
    sigdelset(&diverted, signal);
  }
  sigset_t mask;
  sigorset(&mask, &diverted, &inherited_mask);
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  return File(signalfd(-1, &diverted, SFD_CLOEXEC | SFD_NONBLOCK));
}

/// One read's worth, without waiting. Closes `stream` at its end.
std::string read_some(File& stream) {
  std::array<char, 65536> buffer;
  const ssize_t count = stream ? read(stream.descriptor(), buffer.data(), buffer.size()) : 0;
  if (count == 0) {
    stream = File();
  }
  return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
}

void keep_end(std::string& text, std::string_view more) {
  constexpr std::size_t kept = std::size_t{64} << 20;
  text += more;
  if (text.size() > 2 * kept) {
    text.erase(0, text.size() - kept);
  }
}

}  // namespace

EnvironmentChanges changes_for(const detail::Environment& wanted) {
  const detail::Environment current = detail::current_environment();
  EnvironmentChanges changes;
  for (const auto& [name, value] : current) {
    if (!wanted.contains(name)) {
      changes[name] = std::nullopt;
    }
  }
  for (const auto& [name, value] : wanted) {
    if (!current.contains(name) || current.at(name) != value) {
      changes[name] = value;
    }
  }
  return changes;
}

std::string ProcessResult::ending() const {
  switch (end) {
    case End::exited:
      return fmt::format("exited with code {}", code);
    case End::signalled:
      return fmt::format("was killed by signal {} ({})", code, strsignal(code));
    case End::timed_out:
      return fmt::format("timed out after {}", readable_time(static_cast<double>(elapsed.count())));
    case End::wanted_terminal:
      return "waited for the terminal, as for a password, and must be able to run without one";
    case End::interrupted:
      break;
  }
  return "was interrupted";
}

Process::Process(const ProcessSpec& spec) : on_output_(spec.on_output) {
  start_supervisor(spec);
  if (const int error = read_report() ? report_.start_error : ECHILD; error != 0) {
    stop();
    detail::throw_system_error(error, "cannot run " + spec.argv.front());
  }
}

Process::~Process() { stop(); }

void Process::start_supervisor(const ProcessSpec& spec) {
  // Nothing may be allocated after the fork: another thread could be holding the allocator's lock.
  const bool is_foreground = spec.role == Role::foreground;
  const bool is_measured = spec.role == Role::measured || spec.role == Role::server;
  Channel line = make_channel(true);
  Channel out = make_channel();
  Channel err = make_channel();
  const File no_input = make_channel().ours;
  std::vector<std::string> words = spec.argv;
  if (is_measured) {
    words.insert(words.begin(), {find_module("vmcost-supervisor"), std::to_string(line.theirs.descriptor()),
                                 std::to_string(static_cast<int>(spec.role))});
  }
  CStrings argv(words);
  CStrings envp(changed_environment(spec.environment, std::string(is_measured ? 1 : 0, supervisor::hidden_variable)));

  sigset_t all;
  sigset_t mask;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &mask);
  supervisor_ = fork();
  if (supervisor_ == 0) {
    line.ours = File();
    const bool is_set_up =
        (is_foreground ||
         (dup2(no_input.descriptor(), STDIN_FILENO) >= 0 && dup2(out.theirs.descriptor(), STDOUT_FILENO) >= 0 &&
          dup2((is_measured ? out : err).theirs.descriptor(), STDERR_FILENO) >= 0)) &&
        (spec.directory.empty() || chdir(spec.directory.c_str()) == 0);
    if (is_set_up && !is_measured) {
      supervisor::supervise(
          {line.theirs.descriptor(), spec.role, argv.get(), envp.get(), is_foreground ? mask : sigset_t{}});
    }
    if (is_set_up && fcntl(line.theirs.descriptor(), F_SETFD, 0) == 0) {
      execve(words.front().c_str(), argv.get(), envp.get());
    }
    const supervisor::Report failure{.start_error = errno};
    _exit(write(line.theirs.descriptor(), &failure, sizeof failure) < 0 ? 126 : 127);
  }
  const int error = errno;
  if (is_foreground) {
    signals_ = divert_signals(mask);
  } else {
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  }
  if (supervisor_ < 0) {
    detail::throw_system_error(error, "fork()");
  }
  line_ = std::move(line.ours);
  out_ = std::move(out.ours);
  err_ = std::move(err.ours);
  fcntl(out_.descriptor(), F_SETFL, O_NONBLOCK);
  fcntl(err_.descriptor(), F_SETFL, O_NONBLOCK);
}

std::vector<pid_t> Process::descendants() const {
  namespace fs = std::filesystem;
  std::vector<pid_t> found{supervisor_};
  for (std::size_t i = 0; i < found.size(); ++i) {
    std::error_code ended;
    for (fs::directory_iterator thread(fmt::format("/proc/{}/task", found[i]), ended);
         !ended && thread != fs::directory_iterator(); thread.increment(ended)) {
      std::ifstream children(thread->path() / "children");
      for (pid_t child = 0; children >> child;) {
        found.push_back(child);
      }
    }
  }
  found.erase(found.begin());
  return found;
}

bool Process::read_report() {
  // A supervisor that ends with a notice unread resets the line, and its last report comes after that error.
  ssize_t count = 0;
  do {
    count = read(line_.descriptor(), &report_, sizeof report_);
  } while (count < 0 && (errno == EINTR || errno == ECONNRESET));
  if (count <= 0) {
    report_.wait_status = SIGKILL;  // The command dies with its supervisor.
  }
  return count > 0;
}

bool Process::read_output() {
  const std::string out = read_some(out_);
  const std::string err = read_some(err_);
  on_output_ ? on_output_(out) : keep_end(result_.out, out);
  keep_end(result_.err, err);
  return !out.empty() || !err.empty();
}

void Process::pass_signal_on() {
  if (signalfd_siginfo got{}; signals_ && read(signals_.descriptor(), &got, sizeof got) > 0) {
    const supervisor::Notice notice{static_cast<int>(got.ssi_signo), static_cast<pid_t>(got.ssi_pid)};
    result_.was_asked_to_stop |= notice.signal == SIGINT || notice.signal == SIGTERM;
    send(line_.descriptor(), &notice, sizeof notice, MSG_NOSIGNAL);
  }
}

void Process::ask_to_stop() {
  const supervisor::Notice notice{SIGTERM};
  send(line_.descriptor(), &notice, sizeof notice, MSG_NOSIGNAL);
  for (const pid_t process : descendants()) {
    kill(process, SIGTERM);
  }
}

bool Process::ends_within(std::chrono::nanoseconds limit, Process* beside) {
  const std::vector<Process*> attended = beside != nullptr ? std::vector{this, beside} : std::vector{this};
  const Clock::time_point start = Clock::now();
  for (bool has_time = true; has_time && std::ranges::none_of(attended, &Process::has_ended_);) {
    std::vector<pollfd> events;
    for (const Process* process : attended) {
      for (const File* file : {&process->line_, &process->out_, &process->err_, &process->signals_}) {
        events.push_back({file->descriptor(), POLLIN, 0});
      }
    }
    // The child may be measuring, so wake seldom. A second bounds the delay for a signal just before the poll.
    const auto left = std::clamp<std::chrono::nanoseconds>(limit - (Clock::now() - start), 0s, 1s);
    const timespec nap{left / 1s, (left % 1s).count()};
    ppoll(events.data(), events.size(), &nap, nullptr);
    for (std::size_t i = 0; i < attended.size(); ++i) {
      attended[i]->read_output();
      attended[i]->pass_signal_on();
      if (events[i * events.size() / attended.size()].revents != 0) {
        attended[i]->read_report();
        attended[i]->has_ended_ = true;
      }
    }
    has_time = Clock::now() - start < limit && !interrupted();
  }
  return has_ended_;
}

void Process::stop() noexcept {
  if (supervisor_ > 0) {
    shutdown(line_.descriptor(), SHUT_WR);
    TEMP_FAILURE_RETRY(waitpid(supervisor_, nullptr, 0));
    supervisor_ = -1;
  }
}

ProcessResult Process::wait(std::chrono::nanoseconds timeout) {
  const bool has_ended = ends_within(timeout - age());
  stop();
  if (!has_ended) {
    read_report();
    has_ended_ = true;
  }
  while (read_output()) {
  }
  const int status = report_.wait_status;
  if (!has_ended) {
    result_.end = interrupted() ? End::interrupted : End::timed_out;
  } else if (WIFSTOPPED(status)) {
    result_.end = End::wanted_terminal;
  } else {
    result_.end = WIFSIGNALED(status) ? End::signalled : End::exited;
    result_.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
  }
  result_.elapsed = std::chrono::nanoseconds(report_.wall_ns);
  result_.usage = report_.usage;
  result_.left_processes = report_.left_processes;
  return std::move(result_);
}

ProcessResult run_process(const ProcessSpec& spec, std::chrono::nanoseconds timeout) {
  return Process(spec).wait(timeout);
}

void become(const std::filesystem::path& program, std::vector<std::string> argv,
            const EnvironmentChanges& environment) {
  execvpe(program.c_str(), CStrings(std::move(argv)).get(), CStrings(changed_environment(environment)).get());
  const int error = errno;
  detail::throw_system_error(error, "cannot run " + program.string());
}

int end_as(const ProcessResult& result) {
  if (result.end != End::signalled) {
    return result.code;
  }
  prctl(PR_SET_DUMPABLE, 0);  // A core dump of this process could replace the command's.
  std::signal(result.code, SIG_DFL);
  sigset_t fatal;
  sigemptyset(&fatal);
  sigaddset(&fatal, result.code);
  sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
  std::raise(result.code);
  return 128 + result.code;  // The first process of a container cannot be ended so.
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
