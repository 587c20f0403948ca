#include "vmcost/os/affinity.hpp"

#include <sched.h>
#include <sys/syscall.h>

#include <csignal>

#include <gmock/gmock.h>

#include "kit/refusal.hpp"
#include "os/background_thread.hpp"
#include "vmcost/error.hpp"

namespace vmcost {
namespace {

TEST(Affinity, ScopePinsAndRestores) {
  const std::vector<int> before = allowed_cpus();
  {
    const ScopedAffinity pinned({&before.back(), 1});
    EXPECT_THAT(allowed_cpus(), testing::ElementsAre(before.back()));
  }
  EXPECT_EQ(allowed_cpus(), before);
}

TEST(Affinity, ARefusalIsUnavailable) {
  test::with_refusals({{SYS_sched_setaffinity, EPERM}},
                      [] { EXPECT_THROW(pin_this_thread(allowed_cpus()), Unavailable); });
}

TEST(BackgroundThread, NeverPreemptsItsWakerAndTakesNoSignals) {
  const std::vector<int> cpu{allowed_cpus().back()};
  detail::start_background_thread("test", cpu, [&] {
    EXPECT_EQ(sched_getscheduler(0), SCHED_BATCH);
    EXPECT_EQ(allowed_cpus(), cpu);
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    EXPECT_EQ(sigismember(&blocked, SIGTERM), 1);
  }).join();
}

TEST(BackgroundThread, DoesNotRunWhereItCannotBePinned) {
  bool ran = false;
  EXPECT_THROW(detail::start_background_thread("test", {16000}, [&] { ran = true; }), Unavailable);
  EXPECT_FALSE(ran);
}

}  // namespace
}  // namespace vmcost
