#include "os/signal.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <mutex>

#include "os/check.hpp"

namespace vmcost::detail {
namespace {

// Programs number their own signals from either end of the range, often after start-up.
constexpr int margin = 4;

std::mutex choosing;
std::array<std::atomic<const PrivateSignal*>, NSIG> owners;

std::atomic<const PrivateSignal*>& owner_of(int number) { return owners[static_cast<std::size_t>(number)]; }

void signal_thread(pid_t thread, int number) {
  if (syscall(SYS_tgkill, getpid(), thread, number) != 0) {
    throw_errno_or_unavailable("tgkill", getpid(), thread, number);
  }
}

int free_signal() {
  // A blocked signal with no handler is probably read through signalfd or sigwait.
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  for (int number = SIGRTMIN + margin; number <= SIGRTMAX - margin; ++number) {
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_DFL &&
        sigismember(&blocked, number) == 0) {
      return number;
    }
  }
  throw_unavailable(EBUSY, "no real-time signal is free");
}

}  // namespace

PrivateSignal::PrivateSignal(Callback callback, void* context) : callback_(callback), context_(context) {
  signal_thread(current_thread_id(), 0);
  const std::lock_guard lock(choosing);
  number_ = free_signal();
  struct sigaction action{};
  action.sa_sigaction = &handle;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigemptyset(&action.sa_mask);
  if (sigaction(number_, &action, nullptr) != 0) {
    throw_errno_or_unavailable("sigaction", number_);
  }
  owner_of(number_) = this;
}

PrivateSignal::~PrivateSignal() {
  const std::lock_guard lock(choosing);
  owner_of(number_) = nullptr;
  std::signal(number_, SIG_DFL);
}

void PrivateSignal::unblock() const {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, number_);
  if (const int error = pthread_sigmask(SIG_UNBLOCK, &set, nullptr); error != 0) {
    throw_system_error(error, call_text("pthread_sigmask", "SIG_UNBLOCK", number_));
  }
}

void PrivateSignal::send(pid_t thread) const { signal_thread(thread, number_); }

void PrivateSignal::handle(int number, siginfo_t* info, void* /*machine_context*/) {
  const int saved = errno;
  const PrivateSignal* owner = owner_of(number);
  if (owner && info->si_code == SI_TKILL && info->si_pid == getpid()) {
    owner->callback_(owner->context_);
  }
  errno = saved;
}

pid_t current_thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

}  // namespace vmcost::detail
