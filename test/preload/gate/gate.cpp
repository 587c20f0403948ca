#include "preload/gate/gate.hpp"

#include <linux/fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <utility>

namespace vmcost::test {
namespace {

// An allocator may be the caller, so nothing here allocates.
std::atomic<pid_t> closed_in = 0;
std::atomic<pid_t> opener = 0;
std::atomic<bool> holds_thread = false;
std::atomic<const char*> overlay = nullptr;
[[gnu::tls_model("initial-exec")]] thread_local Purged purged;
[[gnu::tls_model("initial-exec")]] thread_local int signal_to_raise = 0;

int open_file(const char* path, int flags, unsigned mode = 0) {
  return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
}

bool is_purging_thread() {
  std::array<char, 16> name{};
  prctl(PR_GET_NAME, name.data());
  return std::string_view(name.data()) == "vmcost-purge";
}

/// For a lock or a condition. The pauses of a paced purge do not count.
bool waits(pid_t thread) {
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), "/proc/self/task/%d/syscall", thread);
  const int file = open_file(text.data(), O_RDONLY);
  const bool found = read(file, text.data(), text.size() - 1) > 0 && std::strtol(text.data(), nullptr, 10) == SYS_futex;
  close(file);
  return found;
}

void pass_gate() {
  if (!is_purging_thread()) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(150);
    while (std::chrono::steady_clock::now() < end) {
    }
    return;
  }
  while (closed_in == getpid() && (!holds_thread || opener == 0 || !waits(opener))) {
    holds_thread = true;
    usleep(200);
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones.
extern "C" int madvise(void* address, std::size_t size, int advice) noexcept {
  if (advice == MADV_DONTNEED) {
    purged.bytes += size;
    ++purged.calls;
    if (signal_to_raise != 0) {
      raise(std::exchange(signal_to_raise, 0));
    }
    if (closed_in != 0 && closed_in == getpid()) {
      pass_gate();
    }
  }
  return static_cast<int>(syscall(SYS_madvise, address, size, advice));
}

extern "C" int open(const char* path, int flags, unsigned mode) {
  if (const char* const folder = overlay) {
    std::array<char, 1024> other{};
    std::snprintf(other.data(), other.size(), "%s%s", folder, path);
    if (const int file = open_file(other.data(), flags, mode); file >= 0) {
      return file;
    }
  }
  return open_file(path, flags, mode);
}

Gate::Gate(Opens when) {
  holds_thread = false;
  opener = when == once_this_thread_waits ? gettid() : 0;
  closed_in = getpid();
}

Gate::~Gate() { closed_in = 0; }

void Gate::await_thread() {
  while (!holds_thread) {
    sched_yield();
  }
}

Purged purged_here() { return purged; }

void raise_in_next_purge(int signal) { signal_to_raise = signal; }

void overlay_files(const char* folder) { overlay = folder; }

}  // namespace vmcost::test
