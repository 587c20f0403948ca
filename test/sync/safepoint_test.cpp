#include <stdexcept>

#include "sync/kit/group_test.hpp"

namespace vmcost::test {
namespace {

using enum ThreadState;

class Safepoint : public GroupTest {
 protected:
  /// A step that stops the world until the gate opens.
  Actor::Step stop_the_world() {
    return [this] {
      EXPECT_EQ(group.safepoint([this](auto) {
        began = true;
        gate.pass();
      }),
                Outcome::done);
    };
  }

  std::atomic<bool> began = false;
  Gate gate;
  Actor requester;
};

INSTANTIATE_TEST_SUITE_P(, Safepoint, both_modes, parameter_name<FenceMode>);

TEST_P(Safepoint, WaitsForEveryManagedThreadWhileTheStoppedOnesStayStopped) {
  Member prompt(group);
  Member late(group);
  EXPECT_TRUE(requester.gets_stuck_in(stop_the_world()));
  EXPECT_TRUE(prompt.gets_stuck_in(prompt.poll()));
  EXPECT_TRUE(requester.is_stuck());
  EXPECT_FALSE(began);
  EXPECT_TRUE(late.gets_stuck_in(late.poll()));
  gate.await_arrival();
  EXPECT_TRUE(prompt.is_stuck());
  gate.open();
  requester.finish();
  EXPECT_FALSE(prompt.is_stuck());
  EXPECT_FALSE(late.is_stuck());
  EXPECT_EQ(late.thread->state(), managed);
}

TEST_P(Safepoint, NativeThreadRunsOnButCannotReturn) {
  Member target(group, native);
  group.safepoint([&](std::span<const ThreadHandle> stopped) {
    ASSERT_EQ(stopped.size(), 1);
    EXPECT_EQ(stopped[0], target.handle);
    EXPECT_FALSE(target.gets_stuck_in(target.poll()));
    EXPECT_FALSE(target.gets_stuck_in(target.enter_critical()));
    EXPECT_FALSE(target.gets_stuck_in(target.become(blocked)));
    EXPECT_TRUE(target.gets_stuck_in(target.become(managed)));
  });
  EXPECT_FALSE(target.is_stuck());
}

TEST_P(Safepoint, FencesOnceAfterArmingAndBeforeTrustingAState) {
  Member target(group, native);
  const Member other(group, native);
  const FenceWatch watch([&] { EXPECT_TRUE(target.gets_stuck_in(target.become(managed))); });
  group.safepoint([&](auto) { EXPECT_EQ(watch.total(), 1); });
}

TEST_P(Safepoint, HoldsAThreadThatAttachesMeanwhile) {
  Actor newcomer;
  group.safepoint([&](auto) { EXPECT_TRUE(newcomer.gets_stuck_in([&] { const AttachedThread thread(group); })); });
  EXPECT_FALSE(newcomer.is_stuck());
}

TEST_P(Safepoint, HoldsAThreadThatDetachesMeanwhile) {
  Member target(group, native);
  group.safepoint([&](auto) { EXPECT_TRUE(target.gets_stuck_in(target.detach())); });
  EXPECT_FALSE(target.is_stuck());
}

TEST_P(Safepoint, WaitsForAnOperationThatIsRunning) {
  const Member target(group, native);
  gate.open();
  group.handshake(target.handle, [&](auto&) { EXPECT_TRUE(requester.gets_stuck_in(stop_the_world())); });
  requester.finish();
  EXPECT_TRUE(began);
}

TEST_P(Safepoint, KeepsOperationsFromStarting) {
  const Member target(group, native);
  group.safepoint(
      [&](auto) { EXPECT_TRUE(requester.gets_stuck_in([&] { group.handshake(target.handle, nothing); })); });
  EXPECT_FALSE(requester.is_stuck());
}

TEST_P(Safepoint, ExcludesAnother) {
  gate.open();
  Actor impatient;
  group.safepoint([&](auto) {
    EXPECT_TRUE(requester.gets_stuck_in(stop_the_world()));
    impatient.run([&] { EXPECT_EQ(group.safepoint([](auto) {}, soon()), Outcome::timed_out); });
    EXPECT_FALSE(began);
  });
  EXPECT_FALSE(requester.is_stuck());
}

TEST_P(Safepoint, DoesNotWaitForItsOwnCaller) {
  const AttachedThread self(group);
  EXPECT_EQ(group.safepoint([&](auto) { EXPECT_EQ(self.state(), blocked); }, at_once()), Outcome::done);
  EXPECT_EQ(self.state(), managed);
}

TEST_P(Safepoint, ReleasesEverybodyAfterADeadlineOrAnException) {
  Member target(group);
  EXPECT_EQ(group.safepoint([](auto) { ADD_FAILURE() << "it ran"; }, soon()), Outcome::timed_out);
  EXPECT_FALSE(target.gets_stuck_in(target.poll()));
  target.run(target.become(native));
  EXPECT_THROW(group.safepoint([](auto) { throw std::range_error("x"); }), std::range_error);
  EXPECT_FALSE(target.gets_stuck_in(target.become(managed)));
}

}  // namespace
}  // namespace vmcost::test
