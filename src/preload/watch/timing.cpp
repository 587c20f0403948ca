#include "preload/watch/timing.hpp"

#include <sys/prctl.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string_view>

#include "os/small_file.hpp"
#include "preload/watch/bystander.hpp"
#include "preload/watch/stack.hpp"

namespace vmcost::watch {
namespace {

using namespace std::chrono_literals;

/// This thread's clocks at some moment in `last_tick`.
constinit thread_local Duration last_time{};
constinit thread_local Duration last_cpu_time{};

class ErrnoKept {
 public:
  ErrnoKept() = default;
  ErrnoKept(const ErrnoKept&) = delete;
  ErrnoKept& operator=(const ErrnoKept&) = delete;
  ~ErrnoKept() { errno = error_; }

 private:
  int error_ = errno;
};

void add_call(const char* name, std::uint64_t bytes, Duration start, Duration duration, Duration cpu_time) {
  const ErrnoKept kept;
  decltype(SlowCall::thread_name) thread{};
  prctl(PR_GET_NAME, thread.data());
  // The preloaded release purges on a thread of its own, so that the program's threads need not.
  if (std::string_view(thread.data()).starts_with("vmcost-") && gettid() != getpid()) {
    return;
  }
  cpu_time = std::clamp(cpu_time, 0ns, duration);
  const auto release = has_release ? preload::status() : std::nullopt;
  const auto fill = [&](SlowCall& call) {
    call.name = {};
    std::string_view(name).copy(call.name.data(), call.name.size());
    call.process = getpid();
    call.thread_name = thread;
    call.huge_pages_off = prctl(PR_GET_THP_DISABLE, 0L, 0L, 0L, 0L) == 1;
    call.one_thread = __libc_single_threaded != 0;
    call.release_above = release ? release->settings.above_bytes : 0;
    call.hindrance = release ? release->hindrance : preload::Hindrance::none;
    call.bytes = bytes;
    call.start = start;
    call.duration = duration;
    call.cpu_time = cpu_time;
    capture_stack(call);
  };
  if (only_waited(work_of(name, if_known(bytes), cpu_time), duration)) {
    record->waiting_calls.offer(duration, fill);
  } else {
    record->working_calls.offer(duration, fill);
  }
  let_bystander_catch_up(2ms);
  // A small block's call around this one must not count the same time again.
  read_clocks();
}

}  // namespace

std::uint64_t resident_bytes() noexcept {
  const ErrnoKept kept;
  const auto pages = detail::number_after("/proc/thread-self/statm", " ");
  return pages ? *pages * static_cast<std::uint64_t>(getpagesize()) : SlowCall::unknown_bytes;
}

Timer::Timer() noexcept : is_timing_(!in_timed_call && is_watched()) {
  if (is_timing_) {
    in_timed_call = true;
    cpu_at_start_ = read_clock(CLOCK_THREAD_CPUTIME_ID);
    start_ = read_clock();
  }
}

Timer::~Timer() {
  if (is_timing_) {
    in_timed_call = false;
  }
}

bool Timer::stop() noexcept {
  // Another thread may have put the whole process into a sandbox meanwhile.
  if (!is_timing_ || !is_watched()) {
    return false;
  }
  end_ = read_clock();
  return end_ - start_ >= record->above;
}

void Timer::record_as(const char* name, std::uint64_t bytes) const noexcept {
  add_call(name, bytes, start_, end_ - start_, read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_at_start_);
}

void read_clocks() noexcept {
  if (is_watched()) {
    last_cpu_time = read_clock(CLOCK_THREAD_CPUTIME_ID);
    last_time = read_clock();
  }
  last_tick = *ticks;
}

void finish_ticked_call(const char* name, std::uint64_t bytes) noexcept {
  if (in_timed_call || !is_watched()) {
    return;
  }
  const auto& times = record->tick_times;
  const Duration start = *ticks - last_tick < times.size() ? times[(last_tick + 1) % times.size()].load() : last_time;
  const Duration duration = read_clock() - start;
  if (duration < record->above) {
    return;
  }
  // At least this much was spent inside the call. With less, it only happened to be where the thread lost its CPU.
  const Duration cpu_time = read_clock(CLOCK_THREAD_CPUTIME_ID) - last_cpu_time - std::max(start - last_time, 0ns);
  if (cpu_time >= std::max<Duration>(record->above, 1ms) / 2) {
    add_call(name, bytes == 0 ? SlowCall::unknown_bytes : bytes, start, duration, cpu_time);
  }
}

}  // namespace vmcost::watch
