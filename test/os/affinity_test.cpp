#include "vmcost/os/affinity.hpp"

#include <sched.h>
#include <sys/syscall.h>

#include <csignal>

#include <gmock/gmock.h>

#include "kit/refusal.hpp"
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

}  // namespace
}  // namespace vmcost
