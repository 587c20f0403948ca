#include "os/guest_thread.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <future>
#include <thread>

#include <gtest/gtest.h>

#include "kit/refusal.hpp"
#include "kit/scratch_dir.hpp"
#include "os/small_file.hpp"
#include "vmcost/os/affinity.hpp"

namespace vmcost::detail {
namespace {

/// Runs `check` on a guest thread, once that has been given its place.
void on_guest(const std::function<void()>& check, std::span<const int> cpus = {}) {
  std::promise<void> placed;
  std::function<void()> body = [&, ready = placed.get_future().share()] {
    ready.wait();
    check();
  };
  const auto run = [](void* argument) -> void* { return (*static_cast<std::function<void()>*>(argument))(), nullptr; };
  GuestThread thread;
  ASSERT_TRUE(thread.start({.name = "test", .body = run, .argument = &body, .cpus = cpus}));
  placed.set_value();
  thread.join();
}

TEST(GuestThread, TakesNoSignalsRunsWhereItIsToldAndIsGoneOnceJoined) {
  const std::vector<int> cpu{allowed_cpus().back()};
  pid_t id = 0;
  on_guest(
      [&] {
        id = gettid();
        EXPECT_EQ(allowed_cpus(), cpu);
        sigset_t blocked;
        pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
        EXPECT_EQ(sigismember(&blocked, SIGTERM), 1);
      },
      cpu);
  EXPECT_NE(tgkill(getpid(), id, 0), 0);
}

TEST(GuestThread, NeverPreemptsItsWakerAndIsNotConfinedToAPinnedStartersCpu) {
  if (has_system_call_filter()) {
    GTEST_SKIP() << "under a filter the thread keeps what it inherits";
  }
  std::thread([all = allowed_cpus()] {
    pin_this_thread(std::vector{all.front()});
    on_guest([&] {
      EXPECT_EQ(sched_getscheduler(0), SCHED_BATCH);
      EXPECT_EQ(allowed_cpus(), all);
    });
  }).join();
}

TEST(GuestThread, SurvivesAFilterThatKillsForSchedulingCallsAndPrctl) {
  test::with_refusals(
      {{SYS_sched_setattr, test::killed}, {SYS_sched_setaffinity, test::killed}, {SYS_prctl, test::killed}},
      [] { on_guest([] { EXPECT_TRUE(has_system_call_filter()); }); });
}

// A file that cannot be read counts as a filter.
TEST(GuestThread, KnowsWhetherItIsFilteredWithoutADescriptor) {
  const bool is_filtered = has_system_call_filter();
  on_guest([&] {
    rlimit usual{};
    getrlimit(RLIMIT_NOFILE, &usual);
    const rlimit none{0, usual.rlim_max};
    setrlimit(RLIMIT_NOFILE, &none);
    const bool answer = has_system_call_filter();
    setrlimit(RLIMIT_NOFILE, &usual);
    EXPECT_EQ(answer, is_filtered);
  });
}

TEST(GuestThread, AThreadThatIsLessFavouredThanTheMainOneIsUnfitToStartIt) {
  const int own = getpriority(PRIO_PROCESS, 0);
  const auto is_fit_after = [](auto change) {
    return std::async(std::launch::async, [&] { return change(), is_fit_to_start_thread(); }).get();
  };
  const sched_param parameters{};
  EXPECT_TRUE(is_fit_after([] {}));
  EXPECT_EQ(is_fit_after([] { setpriority(PRIO_PROCESS, 0, 19); }), own == 19);
  EXPECT_FALSE(is_fit_after([&] { sched_setscheduler(0, SCHED_IDLE, &parameters); }));
}

TEST(SmallFile, FindsAFigureBehindALineThatIsLongerThanItsBuffer) {
  const test::ScratchDir folder;
  const std::string path = folder.write("status", "7\nGroups: " + std::string(3000, '1') + "\nKey:\t42 kB\nTop: max\n");
  EXPECT_EQ(number_after(path.c_str()), 7U);
  EXPECT_EQ(number_after(path.c_str(), "Key:"), 42U);
  EXPECT_EQ(number_after(path.c_str(), "Top:"), std::nullopt);
  EXPECT_EQ(number_after(path.c_str(), "Absent:"), std::nullopt);
  EXPECT_EQ(number_after((path + "-not").c_str()), std::nullopt);
}

}  // namespace
}  // namespace vmcost::detail
