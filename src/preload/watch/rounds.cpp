#include "preload/watch/rounds.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <optional>

#include "preload/fallbacks.hpp"
#include "preload/watch/procfs.hpp"

namespace vmcost::watch {
namespace {

using namespace std::chrono_literals;

/// Says whether it slept undisturbed. Waiting for no signal, unlike other sleeps, fails if the process was stopped
/// meanwhile. `length` is less than a second.
bool sleep_for(Duration length) {
  const std::uint64_t no_signals = 0;
  const timespec timeout{0, length.count()};
  return syscall(SYS_rt_sigtimedwait, &no_signals, nullptr, &timeout, sizeof no_signals) < 0 && errno == EAGAIN;
}

/// Takes the mmap lock for writing, as `mmap` and a new thread do. It leaves the address space as it is, so it cannot
/// take a range that the program has just unmapped and means to map again.
bool take_mmap_lock(Record& record) { return preload::raw_mprotect(&record, 1, PROT_READ | PROT_WRITE) == 0; }

/// The calling thread's running totals.
struct Totals {
  long sleeps = 0;
  Duration cpu_time{};
  std::optional<Duration> cpu_wait;
};

Totals read_totals(const NumbersFile& schedstat) {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  Totals totals{.sleeps = usage.ru_nvcsw, .cpu_time = read_clock(CLOCK_THREAD_CPUTIME_ID)};
  // Read last, because asking for the CPU time can itself cost a thread its CPU. The third number counts turns on a
  // CPU, and stays 0 on a kernel that keeps no such statistics.
  if (const auto numbers = schedstat.read(); numbers && (*numbers)[2] != 0) {
    totals.cpu_wait = Duration((*numbers)[1]);
  }
  return totals;
}

/// A thread that waits for the lock either sleeps, beyond the round's one sleep, or spins. A delay with neither sign
/// is no lock's doing: the process was stopped, or the host ran another machine.
void explain(LateRound& round, const Totals& before, const Totals& after, bool was_stopped) {
  const Duration delay = std::max(round.end - round.due, 0ns);
  round.cpu_wait = std::clamp(after.cpu_wait.value_or(0ns) - before.cpu_wait.value_or(0ns), 0ns, delay);
  const Duration rest = was_stopped ? 0ns : delay - round.cpu_wait;
  round.lock_wait = after.sleeps - before.sleeps > 1 ? rest : std::min(rest, after.cpu_time - before.cpu_time);
}

void add(Record& record, const LateRound& round) {
  for (Duration longest = record.longest_lock_wait;
       longest < round.lock_wait && !record.longest_lock_wait.compare_exchange_weak(longest, round.lock_wait);) {
  }
  const auto copy = [&](LateRound& place) { place = round; };
  if (round.lock_wait >= record.above) {
    record.lock_stalls.offer(round.lock_wait, copy);
  } else if (round.end - round.due >= record.above) {
    record.other_stalls.offer(round.end - round.due, copy);
  }
}

}  // namespace

void Rounds::expect_start() noexcept {
  stopped_ = false;
  due_ = read_clock();
}

void Rounds::run(Record& record) noexcept {
  if (!take_mmap_lock(record)) {
    ++record.missing_bystanders;
    due_ = Duration::max();
    return;
  }
  // In an empty table of its own, this thread's descriptor is out of the program's sight and reach.
  const bool has_own_table = close_range(0, UINT_MAX, CLOSE_RANGE_UNSHARE) == 0;
  const NumbersFile schedstat(has_own_table ? "/proc/thread-self/schedstat" : "");
  const pid_t process = getpid();
  Totals before = read_totals(schedstat);
  ++record.bystanders;
  record.bystanders_without_cpu_wait += before.cpu_wait ? 0 : 1;

  // The first round does not sleep, because the thread that started this one is waiting for it.
  Duration pause{};
  for (Duration due = read_clock(); !stopped_ && !record.closed; due_ = due) {
    const bool was_stopped = !sleep_for(pause);
    take_mmap_lock(record);
    const Totals after = read_totals(schedstat);
    LateRound round{.process = process, .due = due, .end = read_clock()};
    explain(round, before, after, was_stopped);
    add(record, round);
    before = after;
    pause = record.period;
    due = round.end + pause;
  }
  due_ = Duration::max();
}

void Rounds::wait_if_late(Duration limit) const noexcept {
  const Duration asked = read_clock();
  while (due_.load() < asked && read_clock() - asked < limit) {
    sleep_for(20us);
  }
}

}  // namespace vmcost::watch
