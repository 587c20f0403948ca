#include "os/mmap_lock.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstddef>
#include <cstring>
#include <optional>

#include "os/guest_thread.hpp"
#include "os/monotonic.hpp"
#include "os/uncancellable.hpp"

namespace vmcost::detail {
namespace {

using namespace std::chrono_literals;

/// One thread takes the mmap lock for writing again and again. The other purges in turn inside one mapping and, as the
/// control, across two. A call that needs the lock sleeps whenever it meets the writer, and the kernel counts sleeps.
class Trial {
 public:
  Trial() = default;
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() {
    if (pages_ != MAP_FAILED) {
      syscall(SYS_munmap, pages_, page_count * page_);
    }
  }

  std::optional<bool> purge_takes_lock() {
    // Each page becomes a mapping of its own, since neighbours differ in their protection.
    if (pages_ == MAP_FAILED || mprotect(page(1), page_, PROT_READ) != 0 || mprotect(page(3), page_, PROT_READ) != 0) {
      return std::nullopt;
    }
    pthread_t writer{};
    if (!start(writer)) {
      return std::nullopt;
    }
    const std::optional<bool> taken = count_sleeps();
    stop_ = true;
    if (may_place_) {
      // A real-time thread could keep the writer from its CPU for a second, and this one is about to be free.
      cpu_set_t here{};
      CPU_SET(static_cast<std::size_t>(sched_getcpu()), &here);
      pthread_setaffinity_np(writer, sizeof here, &here);
    }
    const Uncancellable uncancellable;
    pthread_join(writer, nullptr);
    return taken;
  }

 private:
  static constexpr std::size_t page_count = 5;

  void* page(std::size_t index) const { return static_cast<std::byte*>(pages_) + (index * page_); }

  /// The writer takes no signal. It can meet the caller only from another CPU, so if the caller is pinned to one, it
  /// may use any other that the process's cpuset allows.
  bool start(pthread_t& writer) {
    pthread_attr_t attributes;
    sigset_t signals;
    cpu_set_t cpus;
    sigfillset(&signals);
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0 || CPU_COUNT(&cpus) == 1) {
      std::memset(&cpus, 0xff, sizeof cpus);
    }
    CPU_CLR(static_cast<std::size_t>(sched_getcpu()), &cpus);
    pthread_attr_init(&attributes);
    pthread_attr_setsigmask_np(&attributes, &signals);
    if (may_place_) {
      pthread_attr_setaffinity_np(&attributes, sizeof cpus, &cpus);
    }
    const int error = pthread_create(&writer, &attributes, write_until_stopped, this);
    pthread_attr_destroy(&attributes);
    return error == 0;
  }

  static void* write_until_stopped(void* argument) {
    const auto& trial = *static_cast<Trial*>(argument);
    // The deadline is checked here too, in case this thread keeps the other one from its CPU.
    for (int write = 0; !trial.stop_ && monotonic_now() < trial.deadline_; write ^= PROT_WRITE) {
      syscall(SYS_mprotect, trial.page(3), trial.page_, PROT_READ | write);
    }
    return nullptr;
  }

  /// If both calls took the lock, either would be as likely to sleep. The control would then get its sleeps before the
  /// purge got its few less than once in 100,000 trials. Those few allow for sleeps with other causes.
  std::optional<bool> count_sleeps() const {
    int purge = 0;
    int control = 0;
    while (purge < 3 && control < 24) {
      if (monotonic_now() > deadline_) {
        return std::nullopt;
      }
      purge += sleeps_in_purge_of(1) ? 1 : 0;
      control += sleeps_in_purge_of(2) ? 1 : 0;
    }
    return purge == 3;
  }

  bool sleeps_in_purge_of(std::size_t mappings) const {
    rusage before{};
    rusage after{};
    getrusage(RUSAGE_THREAD, &before);
    syscall(SYS_madvise, pages_, mappings * page_, MADV_DONTNEED);
    getrusage(RUSAGE_THREAD, &after);
    return after.ru_nvcsw != before.ru_nvcsw;
  }

  std::size_t page_ = static_cast<std::size_t>(getpagesize());
  void* pages_ = mmap(nullptr, page_* page_count, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::chrono::nanoseconds deadline_ = monotonic_now() + 20ms;
  bool may_place_ = !has_system_call_filter();
  std::atomic<bool> stop_ = false;
};

enum class Verdict { untried, undecided, taken, not_taken };

// No thread waits for another's trial, so a fork at any moment leaves this usable.
std::atomic<Verdict> verdict = Verdict::untried;

}  // namespace

std::optional<bool> run_purge_lock_trial() noexcept { return Trial().purge_takes_lock(); }

PurgeLock try_purge_lock() noexcept {
  if (Verdict expected = Verdict::untried; verdict.compare_exchange_strong(expected, Verdict::undecided)) {
    if (const std::optional<bool> taken = run_purge_lock_trial()) {
      verdict = *taken ? Verdict::taken : Verdict::not_taken;
    }
  }
  return known_purge_lock();
}

PurgeLock known_purge_lock() noexcept {
  if (const Verdict known = verdict; known == Verdict::taken || known == Verdict::not_taken) {
    return {.taken = known == Verdict::taken, .tried = true};
  }
  utsname system{};
  return {.taken = uname(&system) != 0 || strverscmp(system.release, "6.17") < 0, .tried = false};
}

bool may_have_other_threads() noexcept { return __libc_single_threaded == 0; }

}  // namespace vmcost::detail
