#include "preload/watch/bystander.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

#include "os/guest_thread.hpp"
#include "preload/fallbacks.hpp"
#include "preload/watch/attachment.hpp"

namespace vmcost::watch {
namespace {

using namespace std::chrono_literals;

constinit detail::GuestThread bystander;
/// The process in which it should be running, or 0. A child has its parent's number here, however it was made.
constinit std::atomic<pid_t> host{0};
/// The process that was last counted among the record's bystanders.
constinit pid_t counted = 0;
/// When the round under way should end.
constinit std::atomic<Duration> due{Duration::max()};
constinit thread_local bool has_paused = false;
/// The main thread has a value for it, so that its destructor runs if that thread ends before the process.
constinit pthread_key_t main_thread_key{};
/// As the process began. Beside a main thread that has pinned itself since, the bystander could not run during its
/// call.
constinit cpu_set_t cpus{};

constexpr const char* threads_folder = "/proc/self/task";

/// The kernel gives that folder two links, and one for each thread. Without procfs, assume the most.
nlink_t count_threads(int folder = AT_FDCWD, const char* path = threads_folder) {
  struct stat status{};
  return fstatat(folder, path, &status, AT_EMPTY_PATH) == 0 ? status.st_nlink - 2 : INT_MAX;
}

/// Says whether it slept undisturbed. Waiting for no signal, unlike other sleeps, fails if the process was stopped
/// meanwhile. `length` is less than a second.
bool sleep_for(Duration length) {
  const std::uint64_t no_signals = 0;
  const timespec timeout{0, length.count()};
  return syscall(SYS_rt_sigtimedwait, &no_signals, nullptr, &timeout, sizeof no_signals) < 0 && errno == EAGAIN;
}

/// Takes the mmap lock for writing, as `mmap` and a new thread do. It leaves the address space as it is, so it cannot
/// take a range that the program has just unmapped and means to map again.
bool take_mmap_lock() { return preload::raw_mprotect(record, 1, PROT_READ | PROT_WRITE) == 0; }

/// The calling thread's running totals.
struct Totals {
  long sleeps = 0;
  Duration cpu_time{};
  Duration cpu_wait{};
};

Totals read_totals(int schedstat) {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  Totals totals{.sleeps = usage.ru_nvcsw, .cpu_time = read_clock(CLOCK_THREAD_CPUTIME_ID)};
  // Read last, because asking for the CPU time can itself cost a thread its CPU. The wait is the second number, and all
  // are 0 on a kernel that keeps no such statistics.
  std::array<char, 128> line{};
  if (pread(schedstat, line.data(), line.size() - 1, 0) <= 0 || std::string_view(line.data()) == "0 0 0\n") {
    record->lacked_cpu_wait = true;
  }
  totals.cpu_wait = Duration(std::strtoll(line.data() + std::strcspn(line.data(), " "), nullptr, 10));
  return totals;
}

/// A thread that waits for the lock either sleeps, beyond the round's one sleep, or spins. A delay with neither sign
/// is no lock's doing: the process was stopped, or the host ran another machine.
void explain(LateRound& round, const Totals& before, const Totals& after, bool may_be_lock) {
  const Duration delay = std::max(round.end - round.due, 0ns);
  round.cpu_wait = std::clamp(after.cpu_wait - before.cpu_wait, 0ns, delay);
  const Duration rest = may_be_lock ? delay - round.cpu_wait : 0ns;
  round.lock_wait = after.sleeps - before.sleeps > 1 ? rest : std::min(rest, after.cpu_time - before.cpu_time);
}

void add(const LateRound& round) {
  for (Duration longest = record->longest_lock_wait;
       longest < round.lock_wait && !record->longest_lock_wait.compare_exchange_weak(longest, round.lock_wait);) {
  }
  const auto copy = [&](LateRound& place) { place = round; };
  if (round.lock_wait >= record->above) {
    record->lock_stalls.offer(round.lock_wait, copy);
  } else if (round.end - round.due >= record->above) {
    record->other_stalls.offer(round.end - round.due, copy);
  }
}

void* run_rounds(void* /*argument*/) {
  // Only where the program has made that call itself: a service's filter of system calls may kill it for this one.
  if (cpu_set_t inherited; sched_getaffinity(0, sizeof inherited, &inherited) == 0 && !CPU_EQUAL(&inherited, &cpus)) {
    sched_setaffinity(0, sizeof cpus, &cpus);
  }
  // In an empty table of its own, this thread's descriptors are out of the program's sight and reach, and end with it.
  const bool has_own_table = close_range(0, UINT_MAX, CLOSE_RANGE_UNSHARE) == 0;
  const int schedstat = has_own_table ? open("/proc/thread-self/schedstat", O_RDONLY) : -1;
  const int threads = has_own_table ? open(threads_folder, O_PATH) : -1;
  const pid_t process = getpid();
  Totals before = read_totals(schedstat);
  // The first round does not sleep, because the thread that started this one is waiting for it.
  Duration pause{};
  for (LateRound round{.process = process, .due = read_clock()}; host == process && is_watched();) {
    const bool slept_well = sleep_for(pause);
    // A program that is down to one thread again has nobody to hold up.
    const bool took_lock = (pause == 0ns || count_threads(threads, "") > 2) && take_mmap_lock();
    const Totals after = read_totals(schedstat);
    round.end = read_clock();
    explain(round, std::exchange(before, after), after, slept_well && took_lock);
    add(round);
    pause = record->period;
    due = round.due = round.end + pause;
  }
  due = Duration::max();
  return nullptr;
}

/// The last thread to end must be the program's, because it is the one that calls `exit`.
void on_main_threads_end(void* /*value*/) {
  pause_bystander();
  if (has_paused && count_threads() > 1) {
    record->lacked_bystander = true;
  }
}

}  // namespace

void prepare_bystander() noexcept {
  sched_getaffinity(0, sizeof cpus, &cpus);
  if (pthread_key_create(&main_thread_key, on_main_threads_end) != 0) {
    std::abort();  // Keys do not run out so early in a process.
  }
}

void start_bystander() noexcept {
  if (!is_watched() || host == getpid()) {
    return;
  }
  if (!is_main_thread() || pthread_setspecific(main_thread_key, &host) != 0) {
    record->lacked_bystander = true;
    return;
  }
  due = read_clock();
  host = getpid();
  bystander.forget();
  if (!bystander.start({.name = "vmcost-watch", .body = run_rounds, .is_batch = false, .create = CreateThread::call})) {
    host = 0;
    record->lacked_bystander = true;
    return;
  }
  record->bystanders += std::exchange(counted, getpid()) != getpid() ? 1 : 0;
  // The very next call may be a slow one.
  let_bystander_catch_up(50ms);
}

void pause_bystander() noexcept {
  // In a sandbox there is no thread, and not even the process's number may be asked for.
  pid_t process = own_filters == 0 ? getpid() : -1;
  has_paused = host.compare_exchange_strong(process, 0);
  if (has_paused) {
    bystander.join();
  }
}

void resume_bystander() noexcept {
  if (std::exchange(has_paused, false) && is_watched() && count_threads() > 1) {
    start_bystander();
  }
}

void let_bystander_catch_up(Duration limit) noexcept {
  if (is_watched() && host == getpid()) {
    for (const Duration asked = read_clock(); due.load() < asked && read_clock() - asked < limit;) {
      sleep_for(20us);
    }
  }
}

}  // namespace vmcost::watch
