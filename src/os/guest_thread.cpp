#include "os/guest_thread.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <utility>

#include "os/monotonic.hpp"
#include "os/small_file.hpp"
#include "os/uncancellable.hpp"

namespace vmcost::detail {
namespace {

/// One cpu_set_t holds 1,024 CPUs; kernels are built for up to 8,192.
using CpuSets = std::array<cpu_set_t, 8>;

constinit thread_local std::optional<bool> starter_was_filtered;

constinit std::optional<pthread_key_t> main_thread_key;
constinit std::atomic<bool> main_thread_has_ended = false;
void (*join_all_guests)() = nullptr;

/// The key's destructor runs for a thread that has a value for it.
void mark_main_thread() {
  main_thread_has_ended = false;
  if (main_thread_key) {
    pthread_setspecific(*main_thread_key, &main_thread_key);
  }
}

void on_main_threads_end(void* /*value*/) {
  main_thread_has_ended = true;
  join_all_guests();
}

/// This code may be part of a plug-in that is being unloaded.
[[gnu::destructor]] void forget_main_thread() {
  if (main_thread_key) {
    pthread_key_delete(*main_thread_key);
  }
}

void move_to(pthread_t thread, std::span<const int> cpus) {
  CpuSets set{};
  for (const int cpu : cpus) {
    CPU_SET_S(static_cast<std::size_t>(cpu), sizeof set, set.data());
  }
  pthread_setaffinity_np(thread, sizeof set, set.data());
}

void add_main_threads_cpus(pthread_t thread) {
  CpuSets own{};
  CpuSets both{};
  if (sched_getaffinity(0, sizeof own, own.data()) == 0 && sched_getaffinity(getpid(), sizeof both, both.data()) == 0) {
    CPU_OR_S(sizeof both, both.data(), both.data(), own.data());
    if (CPU_EQUAL_S(sizeof both, both.data(), own.data()) == 0) {
      pthread_setaffinity_np(thread, sizeof both, both.data());
    }
  }
}

/// From Linux 6.12 a thread may ask for short time slices. One that wakes on its CPU then waits for a tenth of a
/// millisecond, and not for several. The C library has no function for it.
void become_batch_thread() {
  struct {
    std::uint32_t size = 48;
    std::uint32_t policy = SCHED_BATCH;
    std::uint64_t flags = 0;
    std::int32_t nice = getpriority(PRIO_PROCESS, 0);
    std::uint32_t priority = 0;
    std::uint64_t slice_ns = 100'000;
    std::uint64_t deadline_ns = 0;
    std::uint64_t period_ns = 0;
  } const attributes;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

/// Lower is better. SCHED_IDLE comes after every nice value.
int rank_of(pid_t thread) {
  const bool is_idle = (sched_getscheduler(thread) & ~SCHED_RESET_ON_FORK) == SCHED_IDLE;
  return is_idle ? PRIO_MAX : getpriority(PRIO_PROCESS, static_cast<id_t>(thread));
}

}  // namespace

// `prctl` could tell as well, but a filter may kill for that too.
bool has_system_call_filter() noexcept {
  return starter_was_filtered ? *starter_was_filtered : number_after("/proc/thread-self/status", "Seccomp:") != 0;
}

bool is_fit_to_start_thread() noexcept { return !main_thread_has_ended && rank_of(0) <= rank_of(getpid()); }

void end_guests_with_main_thread(void (*join_all)()) noexcept {
  if (pthread_key_t key{}; gettid() == getpid() && pthread_key_create(&key, on_main_threads_end) == 0) {
    join_all_guests = join_all;
    main_thread_key = key;
    mark_main_thread();
    pthread_atfork(nullptr, nullptr, mark_main_thread);
  }
}

bool GuestThread::start(const Plan& plan) noexcept {
  if (main_thread_has_ended) {
    return false;
  }
  const Uncancellable uncancellable;
  plan_ = plan;
  is_filtered_ = !plan.is_known_unfiltered && has_system_call_filter();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  pthread_t thread{};
  const bool started =
      (plan.stack.empty() || pthread_attr_setstack(&attributes, plan.stack.data(), plan.stack.size()) == 0) &&
      pthread_attr_setsigmask_np(&attributes, &signals) == 0 && plan.create(&thread, &attributes, run, this) == 0;
  pthread_attr_destroy(&attributes);
  if (!started) {
    return false;
  }
  handle_ = thread;
  if (!plan.cpus.empty()) {
    move_to(thread, plan.cpus);
  } else if (!is_filtered_) {
    add_main_threads_cpus(thread);
  }
  // For another thread than the caller this writes to procfs, and needs no `prctl`.
  if (!plan.is_known_unfiltered) {
    pthread_setname_np(thread, plan.name);
  }
  return true;
}

void GuestThread::join() noexcept {
  using namespace std::chrono_literals;
  const Uncancellable uncancellable;
  const std::optional<pthread_t> thread = std::exchange(handle_, std::nullopt);
  // If ours was the last thread to end, it is the one that runs the destructors, and joining itself fails.
  if (thread && pthread_join(*thread, nullptr) == 0) {
    // The bound is for an id that has been given to a new thread, and for a debugger that keeps the old one.
    for (int tries = 0; tries < 1000 && tgkill(getpid(), id_, 0) == 0; ++tries) {
      sleep_until(monotonic_now() + 100us);
    }
  }
}

void* GuestThread::run(void* self) {
  // A sanitizer's `pthread_create` gives the thread its starter's mask, whatever the attributes say.
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_SETMASK, &signals, nullptr);
  auto& thread = *static_cast<GuestThread*>(self);
  thread.id_ = gettid();
  starter_was_filtered = thread.is_filtered_;
  if (thread.plan_.is_known_unfiltered) {
    pthread_setname_np(pthread_self(), thread.plan_.name);
  }
  if (thread.plan_.is_batch && !thread.is_filtered_) {
    become_batch_thread();
  }
  return thread.plan_.body(thread.plan_.argument);
}

}  // namespace vmcost::detail
