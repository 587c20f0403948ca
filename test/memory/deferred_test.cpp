#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>

#include <gmock/gmock.h>

#include "kit/refusal.hpp"
#include "kit/residency.hpp"
#include "kit/sanitized.hpp"
#include "memory/kernel_spy.hpp"
#include "os/mmap_lock.hpp"
#include "vmcost/error.hpp"
#include "vmcost/memory/resource.hpp"

// ThreadSanitizer forbids starting a thread in the child of a threaded process unless it is told otherwise.
extern "C" const char* __tsan_default_options() {  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
  return "die_after_fork=0";
}

namespace vmcost {
namespace {

using namespace std::chrono_literals;
using test::Call;
using test::mebibyte;

class Deferred : public testing::Test {
 protected:
  // A process that has never had a second thread gets none.
  Deferred() {
    std::thread([] {}).join();
  }
  ~Deferred() override { spy.let_go(); }

  /// Leaves the reclaimer stopped in the middle of a block.
  void occupy(std::size_t size) {
    spy.hold_purges();
    memory->acquire(size);
    spy.wait_until_held();
  }

  std::vector<std::size_t> unmapped_sizes() {
    std::vector<std::size_t> sizes;
    for (const Call& call : spy.calls()) {
      if (call.what == test::unmap_call) {
        sizes.push_back(call.bytes.size());
      }
    }
    return sizes;
  }

  /// A correct library can never fail this. A slow machine can only hide a fault.
  static bool stays_blocked(const std::future<void>& call) {
    return call.wait_for(30ms) == std::future_status::timeout;
  }

  test::KernelSpy spy;
  std::optional<MemoryResource> memory{
      std::in_place,
      MemoryOptions{.source = Source::mmap, .strategy = Strategy::deferred, .limit_bytes = 2 * mebibyte}};
};

TEST_F(Deferred, AnotherThreadPurgesAndThenUnmaps) {
  memory->acquire(mebibyte);
  memory->drain();
  const std::vector<Call> calls = spy.calls();
  ASSERT_GE(calls.size(), 2U);
  EXPECT_EQ(calls.front().what, MADV_DONTNEED);
  EXPECT_EQ(calls.back().what, test::unmap_call);
  EXPECT_EQ(std::ranges::count(calls, std::this_thread::get_id(), &Call::thread), 0);
  EXPECT_EQ(memory->held_bytes(), 0U);
}

TEST_F(Deferred, CallersPassUpToTheBoundAndReleaseForThemselvesBeyondIt) {
  occupy(mebibyte);
  memory->acquire(mebibyte);
  auto third = std::async(std::launch::async, [&] { memory->acquire(mebibyte); });
  EXPECT_TRUE(stays_blocked(third));
  EXPECT_EQ(memory->held_bytes(), 2 * mebibyte);
  spy.let_go();
  third.get();
  memory->drain();
  EXPECT_EQ(unmapped_sizes().size(), 3U);
}

TEST_F(Deferred, AnOversizedBlockWaitsAlone) {
  occupy(5 * mebibyte);
  auto small = std::async(std::launch::async, [&] { memory->acquire(page_size()); });
  EXPECT_TRUE(stays_blocked(small));
  EXPECT_EQ(memory->held_bytes(), 5 * mebibyte);
  spy.let_go();
}

TEST_F(Deferred, DrainWaitsForTheBlockInHand) {
  occupy(mebibyte);
  auto drain = std::async(std::launch::async, [&] { memory->drain(); });
  EXPECT_TRUE(stays_blocked(drain));
  spy.let_go();
  drain.get();
  EXPECT_THAT(unmapped_sizes(), testing::ElementsAre(mebibyte));
}

TEST_F(Deferred, DestructionFinishesPendingWork) {
  occupy(mebibyte);
  memory->acquire(mebibyte / 2);
  auto destroy = std::async(std::launch::async, [&] { memory.reset(); });
  EXPECT_TRUE(stays_blocked(destroy));
  spy.let_go();
  destroy.get();
  EXPECT_THAT(unmapped_sizes(), testing::UnorderedElementsAre(mebibyte, mebibyte / 2));
}

TEST_F(Deferred, TheReclaimersFailureReachesDrainAndLosesNothing) {
  spy.fail_purges();
  memory->acquire(mebibyte);
  EXPECT_THROW(memory->drain(), Unavailable);
  EXPECT_THAT(unmapped_sizes(), testing::ElementsAre(mebibyte));
}

TEST_F(Deferred, WaitingIsNoCancellationPoint) {
  occupy(mebibyte);
  auto caller = std::async(std::launch::async, [&] {
    Buffer buffer = memory->acquire(mebibyte);
    pthread_cancel(pthread_self());
    buffer.release();
    memory->drain();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, nullptr);
  });
  EXPECT_TRUE(stays_blocked(caller));
  spy.let_go();
  EXPECT_NO_THROW(caller.get());
}

TEST_F(Deferred, AForkFinishesWhatIsPendingAndBothSidesGoOn) {
  if (!test::can_refuse()) {
    GTEST_SKIP() << "an emulator cannot start a thread after forking a threaded process";
  }
  const auto goes_on = [&] {
    EXPECT_EQ(memory->held_bytes(), 0U);
    memory->acquire(mebibyte);
    memory->drain();
    EXPECT_EQ(memory->held_bytes(), 0U);
  };
  spy.slow_down(20ms);
  memory->acquire(mebibyte);
  test::in_child([&] {
    test::KernelSpy::leave();
    goes_on();
  });
  goes_on();
}

// It could otherwise keep privileges that the program goes on to drop, or make `unshare` fail.
TEST_F(Deferred, NoThreadIsLeftAfterADrain) {
  memory->acquire(mebibyte);
  memory->drain();
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(task.path() / "comm") >> name;
    EXPECT_NE(name, "vmcost-reclaim");
  }
}

TEST_F(Deferred, ANicedThreadReleasesForItself) {
  if (getpriority(PRIO_PROCESS, 0) == 19) {
    GTEST_SKIP() << "no thread can be less favoured than this one";
  }
  std::thread([&] {
    setpriority(PRIO_PROCESS, 0, 19);
    memory->acquire(mebibyte);
    memory->drain();
    EXPECT_THAT(spy.calls(), testing::Each(testing::Field(&Call::thread, std::this_thread::get_id())));
  }).join();
}

TEST(DeferredResource, SurvivesAHardenedUnitAndOneThatRefusesThreads) {
  std::thread([] {}).join();
  for (const std::vector<test::Refusal>& refusals :
       {std::vector<test::Refusal>{{SYS_sched_setattr, test::killed}, {SYS_sched_setaffinity, test::killed}},
        std::vector<test::Refusal>{{SYS_clone3, EPERM}, {SYS_clone, EPERM}}}) {
    test::with_refusals(refusals, [] {
      MemoryResource memory({.source = Source::mmap, .strategy = Strategy::deferred});
      std::byte* const address = memory.acquire(mebibyte).data();
      memory.drain();
      EXPECT_NE(msync(address, 1, MS_ASYNC), 0);
    });
  }
}

TEST(DeferredResource, RefusesCpusThatCannotBeHadWhenItIsMade) {
  EXPECT_THROW(MemoryResource({.strategy = Strategy::deferred, .reclaimer_cpus = {16000}}), Unavailable);
}

// The thread lingers after its work, and would run the exit handlers with every signal blocked.
TEST(DeferredResource, ItsThreadIsNeverTheLastToEnd) {
  if (test::sanitized || !test::can_refuse()) {
    GTEST_SKIP() << "a sanitizer or an emulator may have a thread of its own";
  }
  // The thread that forks is the child's main one. Its stack has no handler to stop `pthread_exit`.
  const auto fork_and_end = [](void* result) -> void* {
    if (const pid_t child = fork(); child != 0) {
      waitpid(child, static_cast<int*>(result), 0);
      return nullptr;
    }
    std::atexit([] {
      sigset_t blocked;
      pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
      _exit(sigismember(&blocked, SIGTERM));
    });
    std::thread([] {}).join();
    static MemoryResource memory({.source = Source::mmap, .strategy = Strategy::deferred});
    memory.acquire(mebibyte);
    pthread_exit(nullptr);
  };
  int result = -1;
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, nullptr, fork_and_end, &result), 0);
  pthread_join(thread, nullptr);
  EXPECT_EQ(result, 0);
}

TEST(DeferredResourceDeathTest, AProcessWithOneThreadNeverGetsASecond) {
  if (!test::can_refuse()) {
    GTEST_SKIP() << "an emulator cannot start this program again";
  }
  // This style starts the program afresh.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto release = [] {
    const bool had_threads = detail::may_have_other_threads();
    MemoryResource memory({.source = Source::mmap, .strategy = Strategy::deferred});
    memory.acquire(mebibyte);
    _exit(detail::may_have_other_threads() == had_threads ? 0 : 1);
  };
  EXPECT_EXIT(release(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace vmcost
