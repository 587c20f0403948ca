#include "preload/release/visit.hpp"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "os/guest_thread.hpp"
#include "os/mmap_lock.hpp"
#include "os/monotonic.hpp"
#include "preload/changes.hpp"
#include "preload/release/calls.hpp"
#include "preload/release/purger.hpp"

namespace vmcost::preload {
namespace {

// A visitor counts itself and then reads `doubts`, and a Change does the reverse. So one of the two sees the other.
constinit std::atomic<int> visitors = 0;
/// The Changes, other than those of privileges, that are under way or have succeeded.
constinit std::atomic<int> doubts = 0;
constinit std::atomic<Hindrance> aside_for_good = Hindrance::none;
constinit std::atomic<bool> may_be_lone_child = false;

Hindrance hindrance_to_visit() {
  if (Inside::depth > 1) {
    return Hindrance::unfit_caller;
  }
  if (doubts != 0) {
    return aside_for_good != Hindrance::none ? aside_for_good.load() : Hindrance::sandbox;
  }
  return detail::may_have_other_threads() ? Hindrance::none : Hindrance::one_thread;
}

constinit thread_local bool has_paused = false;

/// Until come_back(), the process has no thread of ours and no pending memory.
void step_out() {
  if (++Inside::depth == 1) {
    has_paused = aside_for_good == Hindrance::none && detail::may_have_other_threads() && purger::is_open();
    if (has_paused) {
      purger::pause();
    }
  }
}

void come_back() {
  if (Inside::depth == 1 && has_paused) {
    purger::resume();
  }
  --Inside::depth;
}

/// A signal handler that forked from inside the library returns into it, so that child does without the queue.
void come_back_in_child() {
  if (Inside::depth == 1 && aside_for_good == Hindrance::none) {
    purger::resume_in_child();
    visitors = 0;
    may_be_lone_child = true;
  }
  --Inside::depth;
}

/// It gives up after a second, since the child of a raw `clone` has the count but not the visitors.
void await_visitors() {
  using namespace std::chrono_literals;
  for (int tries = 0; tries < 1000 && visitors != 0 && Inside::depth == 0; ++tries) {
    detail::sleep_until(detail::monotonic_now() + 1ms);
  }
}

}  // namespace

Visit::Visit() noexcept : hindrance_((++visitors, hindrance_to_visit())) {
  if (is_welcome()) {
    signals_held_.emplace();
  } else {
    --visitors;
  }
}

Visit::~Visit() {
  if (is_welcome()) {
    --visitors;
  }
}

// The forking thread finishes what is pending, or the fork would copy its page tables and leave the child the memory.
// The thread ends too, because it counts against the limit on processes.
void follow_process() noexcept {
  // Handlers run before a fork in the reverse order of their registration. The allocator's takes the locks that joining
  // a thread needs, and must therefore be registered before this one.
  Free::call(Malloc::call(1));
  pthread_atfork(step_out, come_back, come_back_in_child);
  detail::end_guests_with_main_thread([] {
    step_out();
    come_back();
  });
}

bool is_lone_child() noexcept {
  // The kernel gives this folder two links, and one for each thread.
  if (struct stat folder{}; may_be_lone_child && stat("/proc/self/task", &folder) == 0 && folder.st_nlink > 3) {
    may_be_lone_child = false;
  }
  return may_be_lone_child;
}

void before_change(Change change) noexcept {
  if (change != Change::privileges) {
    ++doubts;
    if (aside_for_good == Hindrance::none) {
      await_visitors();
    }
  }
  step_out();
}

void after_change(Change change, bool succeeded) noexcept {
  come_back();
  if (change == Change::privileges) {
    return;
  }
  if (!succeeded) {
    --doubts;
  } else if (change == Change::sandbox) {
    aside_for_good = Hindrance::sandbox;
  } else {
    aside_for_good = change == Change::seal ? Hindrance::sealed_memory : Hindrance::userfaultfd;
  }
}

}  // namespace vmcost::preload
