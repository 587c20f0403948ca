#include "harness/instruments/process_crew.hpp"

#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <thread>

#include "harness/api/experiment.hpp"
#include "harness/instruments/worker.hpp"
#include "os/check.hpp"

namespace vmcost::bench {
namespace {

/// The first byte of an answer. The task's result or the reason follows.
enum Verdict : char { done, skipped, failed };

void reply(int socket, Verdict verdict, const std::string& text) {
  const std::string message = static_cast<char>(verdict) + text;
  if (send(socket, message.data(), message.size(), MSG_NOSIGNAL) < 0) {
    _exit(1);
  }
}

[[noreturn]] void serve(int socket, int cpu, const std::function<std::string()>& task) noexcept {
  TimePoint start;
  const auto is_asked = [&] { return recv(socket, &start, sizeof start, 0) > 0; };
  try {
    // Not on the main thread, which glibc serves from another kind of heap than it does the threads of a Crew.
    Worker(cpu).run([&] {
      while (is_asked()) {
        while (Clock::now() < start) {
          std::this_thread::yield();
        }
        reply(socket, done, task());
      }
    });
  } catch (...) {
    const Setback setback = current_setback();
    reply(socket, setback.skips ? skipped : failed, setback.reason);
    // Closing a socket that holds an unread request would lose the reply.
    while (is_asked()) {
    }
  }
  _exit(0);
}

}  // namespace

ForkedWorker::ForkedWorker(int cpu, const std::function<std::string()>& task) {
  if (detail::keyed_number(detail::SystemFiles().text("/proc/self/status").value_or(""), "Threads") > 1U) {
    throw Skip("the allocator, or another library, runs a thread of its own, which a forked process would lack");
  }
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    detail::throw_errno("socketpair");
  }
  socket_ = detail::File(ends[0]);
  const detail::File far_end(ends[1]);
  pid_ = fork();
  if (pid_ < 0) {
    detail::throw_errno("fork");
  }
  if (pid_ == 0) {
    socket_ = detail::File();
    serve(far_end.descriptor(), cpu, task);
  }
}

ForkedWorker::~ForkedWorker() {
  // Closing would not do, since later forks hold this end too.
  shutdown(socket_.descriptor(), SHUT_RDWR);
  waitpid(pid_, nullptr, 0);
}

void ForkedWorker::start_at(TimePoint time) const {
  if (send(socket_.descriptor(), &time, sizeof time, MSG_NOSIGNAL) < 0) {
    detail::throw_errno("send to a worker process");
  }
}

std::string ForkedWorker::answer() const {
  std::array<char, 1024> message{};
  const ssize_t length = recv(socket_.descriptor(), message.data(), message.size(), 0);
  if (length <= 0) {
    throw std::runtime_error("a worker process died");
  }
  std::string text(message.begin() + 1, message.begin() + length);
  if (message[0] == skipped) {
    throw Skip(text);
  }
  if (message[0] == failed) {
    throw std::runtime_error(text);
  }
  return text;
}

}  // namespace vmcost::bench
