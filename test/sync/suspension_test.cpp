#include <stdexcept>

#include "sync/kit/group_test.hpp"

namespace vmcost::test {
namespace {

using enum ThreadState;

class Suspend : public GroupTest {
 protected:
  Actor::Step suspend(const Member& target) {
    return [&] { suspension = group.suspend(target.handle); };
  }
  void resume() {
    debugger.finish();
    EXPECT_EQ(suspension->outcome(), Outcome::done);
    suspension->resume();
  }

  std::optional<Suspension> suspension;
  Actor debugger;
};

INSTANTIATE_TEST_SUITE_P(, Suspend, both_modes, parameter_name<FenceMode>);

TEST_P(Suspend, ManagedThreadStopsAtItsPollUntilResumed) {
  Member target(group);
  EXPECT_TRUE(debugger.gets_stuck_in(suspend(target)));
  EXPECT_TRUE(target.gets_stuck_in(target.poll()));
  EXPECT_FALSE(debugger.is_stuck());
  EXPECT_TRUE(target.is_stuck());
  resume();
  EXPECT_FALSE(target.is_stuck());
}

TEST_P(Suspend, NativeThreadRunsOnButCannotReturnOrEnterARegionOrDetach) {
  for (int attempt = 0; attempt < 3; ++attempt) {
    Member target(group, native);
    const std::array steps{target.become(managed), target.enter_critical(), target.detach()};
    debugger.run(suspend(target));
    EXPECT_FALSE(target.gets_stuck_in(target.poll()));
    EXPECT_TRUE(target.gets_stuck_in(steps.at(static_cast<std::size_t>(attempt))));
    resume();
    EXPECT_FALSE(target.is_stuck());
  }
}

TEST_P(Suspend, EverySuspensionMustEnd) {
  Member target(group, native);
  Suspension first = group.suspend(target.handle);
  {
    Suspension second = group.suspend(target.handle);
    EXPECT_TRUE(target.gets_stuck_in(target.become(managed)));
    first.resume();
    first.resume();
    EXPECT_FALSE(first);
    EXPECT_TRUE(second);
    EXPECT_TRUE(target.is_stuck());
  }
  EXPECT_FALSE(target.is_stuck());
}

TEST_P(Suspend, AssigningOverASuspensionEndsIt) {
  Member one(group, native);
  const Member other(group, native);
  Suspension held = group.suspend(one.handle);
  held = group.suspend(other.handle);
  EXPECT_FALSE(one.gets_stuck_in(one.become(managed)));
}

TEST_P(Suspend, OperationsAndSafepointsPassASuspendedThreadWithNoFence) {
  Member target(group, native);
  debugger.run(suspend(target));
  EXPECT_TRUE(target.gets_stuck_in(target.become(managed)));
  const FenceWatch watch;
  EXPECT_EQ(group.handshake(target.handle, nothing, at_once()), Outcome::done);
  EXPECT_EQ(group.safepoint([](auto) {}, at_once()), Outcome::done);
  EXPECT_EQ(watch.total(), 0);
  EXPECT_TRUE(target.is_stuck());
  resume();
}

TEST_P(Suspend, ThreadInARegionDoesNotSuspendItself) {
  Member target(group);
  target.run(target.enter_critical());
  EXPECT_TRUE(debugger.gets_stuck_in(suspend(target)));
  EXPECT_FALSE(target.gets_stuck_in(target.poll()));
  target.run(target.exit_critical());
  EXPECT_TRUE(debugger.is_stuck());
  EXPECT_TRUE(target.gets_stuck_in(target.poll()));
  resume();
}

TEST_P(Suspend, RequesterDoesNotSuspendANativeThreadUntilItsOutermostExit) {
  Member target(group, native);
  target.run(target.enter_critical());
  EXPECT_TRUE(debugger.gets_stuck_in(suspend(target)));
  EXPECT_FALSE(target.gets_stuck_in(target.enter_critical()));
  target.run(target.exit_critical());
  EXPECT_TRUE(debugger.is_stuck());
  target.run(target.exit_critical());
  EXPECT_FALSE(debugger.is_stuck());
  resume();
}

TEST_P(Suspend, OperationsAndSafepointsPassADeferredSuspension) {
  Member target(group, native);
  target.run(target.enter_critical());
  EXPECT_TRUE(debugger.gets_stuck_in(suspend(target)));
  EXPECT_EQ(group.handshake(target.handle, nothing, at_once()), Outcome::done);
  // Parked for a safepoint, the thread is still in its region.
  group.safepoint([&](auto) {
    EXPECT_TRUE(target.gets_stuck_in(target.become(managed)));
    EXPECT_TRUE(debugger.is_stuck());
  });
  Actor requester;
  target.finish();
  EXPECT_TRUE(requester.gets_stuck_in([&] { group.handshake(target.handle, nothing); }));
  target.run(target.poll());
  EXPECT_FALSE(requester.is_stuck());
  EXPECT_TRUE(debugger.is_stuck());
  target.run(target.exit_critical());
  target.run(target.become(native));
  resume();
}

TEST_P(Suspend, PendingSuspensionIsHonouredBeforeARegionBegins) {
  Member target(group);
  EXPECT_TRUE(debugger.gets_stuck_in(suspend(target)));
  EXPECT_TRUE(target.gets_stuck_in(target.enter_critical()));
  EXPECT_FALSE(debugger.is_stuck());
  resume();
  target.run(target.become(native));
  EXPECT_EQ(group.suspend(target.handle, soon()).outcome(), Outcome::timed_out) << "the region has begun by now";
}

TEST_P(Suspend, RequesterArmsThenFencesThenReadsTheDepth) {
  Member target(group, native);
  const FenceWatch watch([&] { EXPECT_TRUE(target.gets_stuck_in(target.enter_critical())); });
  const Suspension held = group.suspend(target.handle);
  EXPECT_EQ(watch.total(), 1);
  EXPECT_TRUE(target.is_stuck());
}

TEST_P(Suspend, WaitsForAnOperationThatTheThreadIsRunning) {
  Member target(group);
  Actor requester;
  EXPECT_TRUE(requester.gets_stuck_in([&] {
    group.handshake(target.handle, [&](auto&) {
      const StateScope aside(*target.thread, native);
      EXPECT_TRUE(debugger.gets_stuck_in(suspend(target)));
    });
  }));
  EXPECT_TRUE(target.gets_stuck_in(target.poll()));
  resume();
}

TEST_P(Suspend, RequestThatTimedOutLeavesTheThreadRunning) {
  Member target(group);
  const Suspension failed = group.suspend(target.handle, soon());
  EXPECT_EQ(failed.outcome(), Outcome::timed_out);
  EXPECT_FALSE(failed);
  EXPECT_FALSE(target.gets_stuck_in(target.poll()));
}

TEST_P(Suspend, DetachedThreadIsReported) {
  // On the heap, so that AddressSanitizer sees any later touch of the thread's words.
  const ThreadHandle gone = std::make_unique<AttachedThread>(group)->handle();
  EXPECT_EQ(group.suspend(gone).outcome(), Outcome::detached);
}

TEST_P(Suspend, OfTwoThreadsThatSuspendEachOtherOneGoesFirst) {
  Member first(group);
  Member second(group);
  Gate gate;
  std::optional<Suspension> of_first;
  std::optional<Suspension> of_second;
  // `second` has armed its request, and is held just before its heavy fence while `first` overtakes it.
  second.start([&] {
    const StateScope aside(*second.thread, blocked);
    bool armed = GetParam() == FenceMode::asymmetric;
    const FenceWatch watch([&] {
      if (std::exchange(armed, true)) {
        gate.pass();
      }
    });
    of_first = group.suspend(first.handle);
  });
  gate.await_arrival();
  first.run([&] {
    first.thread->set_state(native);
    of_second = group.suspend(second.handle);
  });
  gate.open();
  EXPECT_TRUE(second.is_stuck());
  EXPECT_FALSE(first.gets_stuck_in(first.become(managed)));
  first.run(first.become(native));
  of_second->resume();
  second.finish();
  EXPECT_TRUE(first.gets_stuck_in(first.become(managed)));
  of_first->resume();
}

TEST_P(Suspend, SuspendedRequesterWithdrawsItsRequestUntilResumed) {
  Member target(group);
  Member requester(group);
  EXPECT_TRUE(requester.gets_stuck_in(suspend(target)));
  {
    const Suspension of_requester = group.suspend(requester.handle);
    EXPECT_TRUE(requester.is_stuck());
    EXPECT_FALSE(target.gets_stuck_in(target.poll()));
  }
  EXPECT_TRUE(requester.is_stuck());
  EXPECT_TRUE(target.gets_stuck_in(target.poll()));
  requester.finish();
  resume();
}

TEST_P(Suspend, RejectsWhatCouldNeverEnd) {
  const Member target(group, native);
  AttachedThread self(group);
  EXPECT_THROW((void)group.suspend(self.handle()), std::invalid_argument);
  const CriticalRegion region(self);
  EXPECT_THROW((void)group.suspend(target.handle), std::invalid_argument);
}

}  // namespace
}  // namespace vmcost::test
