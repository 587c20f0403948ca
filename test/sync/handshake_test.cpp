#include <cerrno>
#include <set>
#include <stdexcept>

#include "sync/kit/group_test.hpp"

namespace vmcost::test {
namespace {

using enum ThreadState;

class Handshake : public GroupTest {
 protected:
  /// A step that asks `target` to note who ran the operation.
  Actor::Step ask(const Member& target) {
    return [&] { outcome = group.handshake(target.handle, [&](auto&) { runner = std::this_thread::get_id(); }); };
  }

  std::optional<Outcome> outcome;
  std::optional<std::thread::id> runner;
  Actor requester;
};

INSTANTIATE_TEST_SUITE_P(, Handshake, both_modes, parameter_name<FenceMode>);

TEST_P(Handshake, ManagedThreadRunsItAtItsPoll) {
  Member target(group);
  EXPECT_TRUE(requester.gets_stuck_in(ask(target)));
  EXPECT_FALSE(runner);
  target.run(target.poll());
  requester.finish();
  EXPECT_EQ(runner, target.id());
  EXPECT_EQ(outcome, Outcome::done);
}

TEST_P(Handshake, RequesterRunsItForAThreadThatStandsAside) {
  for (const ThreadState state : {native, blocked}) {
    const Member target(group, state);
    requester.run(ask(target));
    EXPECT_EQ(runner, requester.id());
  }
}

TEST_P(Handshake, OperationIsGivenItsTarget) {
  const Member target(group, native);
  ThreadHandle given;
  group.handshake(target.handle, [&](const ThreadHandle& handle) { given = handle; });
  EXPECT_EQ(given, target.handle);
  EXPECT_EQ(given.context(), &target);
}

TEST_P(Handshake, RequesterArmsThenFencesThenReadsTheState) {
  // As if the target's store of its state had waited in a store buffer until the fence.
  Member target(group, native);
  requester.run([&] {
    const FenceWatch watch([&] { target.run(target.become(managed)); });
    ask(target)();
    EXPECT_EQ(watch.total(), 1);
    EXPECT_EQ(watch.membarriers(), GetParam() == FenceMode::asymmetric ? 1 : 0);
  });
  EXPECT_EQ(runner, target.id());
}

TEST_P(Handshake, RequesterFencesBeforeItSleeps) {
  // Otherwise a target that steps aside might not see that it has to wake anybody.
  Member target(group);
  std::atomic<int> fences = 0;
  EXPECT_TRUE(requester.gets_stuck_in([&] {
    const FenceWatch watch([&] { ++fences; });
    ask(target)();
  }));
  EXPECT_EQ(fences, 1);
  target.run(target.poll());
  requester.finish();
}

TEST_P(Handshake, SteppingAsideWakesTheRequester) {
  Member target(group);
  EXPECT_TRUE(requester.gets_stuck_in(ask(target)));
  target.run(target.become(native));
  EXPECT_FALSE(requester.is_stuck());
  EXPECT_EQ(runner, requester.id());
}

TEST_P(Handshake, ThreadCannotReturnDuringAnOperationOnItsBehalf) {
  Member target(group, native);
  group.handshake(target.handle, [&](auto&) { EXPECT_TRUE(target.gets_stuck_in(target.become(managed))); });
  EXPECT_FALSE(target.is_stuck());
}

TEST_P(Handshake, AnotherRequestThatIsWithdrawnDoesNotLetItReturn) {
  Member target(group, native);
  group.handshake(target.handle, [&](auto&) {
    requester.run([&] { EXPECT_EQ(group.handshake(target.handle, nothing, at_once()), Outcome::timed_out); });
    EXPECT_TRUE(target.gets_stuck_in(target.become(managed)));
  });
}

TEST_P(Handshake, ReturningThreadGoesBeforeTheNextRequester) {
  Member target(group, native);
  group.handshake(target.handle, [&](auto&) {
    EXPECT_TRUE(requester.gets_stuck_in(ask(target)));
    EXPECT_TRUE(target.gets_stuck_in(target.become(managed)));
  });
  requester.finish();
  EXPECT_EQ(runner, target.id());
}

TEST_P(Handshake, OperationsOnOneThreadDoNotOverlap) {
  const Member target(group, native);
  group.handshake(target.handle, [&](auto&) {
    EXPECT_TRUE(requester.gets_stuck_in(ask(target)));
    EXPECT_FALSE(runner);
  });
  requester.finish();
  EXPECT_EQ(outcome, Outcome::done);
}

TEST_P(Handshake, PollServesOnlyWhatWasAskedBeforeIt) {
  Member target(group);
  Actor first;
  EXPECT_TRUE(first.gets_stuck_in(
      [&] { group.handshake(target.handle, [&](auto&) { EXPECT_TRUE(requester.gets_stuck_in(ask(target))); }); }));
  target.run(target.poll());
  EXPECT_FALSE(runner);
  target.run(target.poll());
  EXPECT_EQ(runner, target.id());
  requester.finish();
}

TEST_P(Handshake, OperationMayPollAndChangeStateOnItsTarget) {
  Member target(group);
  Actor first;
  EXPECT_TRUE(first.gets_stuck_in([&] {
    group.handshake(target.handle, [&](auto&) {
      EXPECT_TRUE(requester.is_stuck());
      target.thread->poll();
      const StateScope aside(*target.thread, native);
      EXPECT_FALSE(runner);
    });
  }));
  EXPECT_TRUE(requester.gets_stuck_in(ask(target)));
  target.run(target.poll());
  requester.finish();
  EXPECT_EQ(runner, target.id());
}

TEST_P(Handshake, OperationMayEnterACriticalRegionOnItsTarget) {
  Member target(group);
  Actor first;
  EXPECT_TRUE(first.gets_stuck_in([&] {
    group.handshake(target.handle, [&](auto&) {
      const CriticalRegion region(*target.thread);
      EXPECT_FALSE(runner);
    });
  }));
  EXPECT_TRUE(requester.gets_stuck_in(ask(target)));
  target.run(target.poll());
  requester.finish();
  EXPECT_EQ(runner, target.id());
}

TEST_P(Handshake, RequesterNeedsNoGlobalFenceForItself) {
  const AttachedThread self(group);
  const FenceWatch watch;
  EXPECT_EQ(group.handshake_all(nothing), Outcome::done);
  EXPECT_EQ(group.safepoint([](auto) {}), Outcome::done);
  // Without membarrier, each request's two state changes fence.
  EXPECT_EQ(watch.total(), GetParam() == FenceMode::asymmetric ? 0 : 4);
}

TEST_P(Handshake, AttachedRequesterIsServedWhileItWaits) {
  Member one(group);
  Member other(group);
  EXPECT_TRUE(one.gets_stuck_in(ask(other)));
  EXPECT_EQ(group.handshake(one.handle, nothing, at_once()), Outcome::done);
  other.run(other.poll());
  one.finish();
  EXPECT_EQ(one.thread->state(), managed);
}

TEST_P(Handshake, TwoThreadsThatAskEachOtherBothComplete) {
  Member one(group);
  Member other(group);
  // Whichever is done first steps aside, or the other would wait for its next poll.
  const auto ask_then_leave = [&](Member& self, Member& target) {
    return [&] {
      EXPECT_EQ(group.handshake(target.handle, nothing), Outcome::done);
      self.thread->set_state(ThreadState::native);
    };
  };
  EXPECT_TRUE(one.gets_stuck_in(ask_then_leave(one, other)));
  other.run(ask_then_leave(other, one));
  one.finish();
}

TEST_P(Handshake, RequestThatTimedOutNeverRuns) {
  Member target(group);
  const ThreadGroup::Operation operation = [](auto&) { ADD_FAILURE() << "it ran"; };
  EXPECT_EQ(group.handshake(target.handle, operation, soon()), Outcome::timed_out);
  target.run(target.poll());
}

TEST_P(Handshake, RunningOperationIsAwaitedPastTheDeadline) {
  Member target(group);
  Gate gate;
  // The fence marks the moment at which the request stands, and the deadline passes while the operation runs.
  for (auto patience = std::chrono::milliseconds(2); outcome != Outcome::done && !HasFailure(); patience *= 2) {
    const auto deadline = at_once() + patience;
    std::atomic<bool> began = false;
    requester.start([&] {
      const FenceWatch watch([&] {
        target.start(target.poll());
        gate.await_arrival();
        std::this_thread::sleep_until(deadline);
        began = true;
      });
      outcome = group.handshake(target.handle, [&](auto&) { gate.pass(); }, deadline);
    });
    const bool stuck = requester.is_stuck();
    if (began) {
      EXPECT_TRUE(stuck);
      gate.open();
    }
    requester.finish();
  }
}

TEST_P(Handshake, NoOperationBeginsWhileAnotherIsAwaitedPastTheDeadline) {
  Member slow(group);
  Member late(group);
  Gate gate;
  std::atomic<int> runs = 0;
  for (auto patience = std::chrono::milliseconds(2); runs == 0; patience *= 2) {
    const auto deadline = at_once() + patience;
    requester.start([&] {
      const FenceWatch watch([&] {
        slow.start(slow.poll());
        gate.await_arrival();
        std::this_thread::sleep_until(deadline);
      });
      outcome = group.handshake_all([&](auto&) { ++runs == 1 ? gate.pass() : void(); }, deadline);
    });
    if (requester.is_stuck()) {
      late.run(late.poll());
      gate.open();
    }
    requester.finish();
  }
  EXPECT_EQ(runs, 1);
  EXPECT_EQ(outcome, Outcome::timed_out);
}

TEST_P(Handshake, ExceptionGoesToTheRequesterAndTheTargetGoesOn) {
  Member target(group);
  const auto request = [&] {
    EXPECT_THROW(group.handshake(target.handle, [](auto&) { throw std::range_error("x"); }), std::range_error);
  };
  EXPECT_TRUE(requester.gets_stuck_in(request));
  target.run(target.poll());
  target.run(target.become(native));
  requester.run(request);
  EXPECT_FALSE(target.gets_stuck_in(target.become(managed)));
}

TEST_P(Handshake, ExitingThreadServesEarlierRequestsAndDropsLaterOnes) {
  Member target(group);
  Actor first;
  EXPECT_TRUE(first.gets_stuck_in([&] {
    const auto operation = [&](auto&) { EXPECT_TRUE(requester.gets_stuck_in(ask(target))); };
    EXPECT_EQ(group.handshake(target.handle, operation), Outcome::done);
  }));
  target.run(target.detach());
  EXPECT_FALSE(requester.is_stuck());
  EXPECT_EQ(outcome, Outcome::detached);
  EXPECT_FALSE(runner);
  EXPECT_EQ(group.handshake(target.handle, nothing), Outcome::detached);
  EXPECT_TRUE(group.threads().empty());
}

TEST_P(Handshake, ThreadCannotDetachDuringAnOperationOnIt) {
  Member target(group, native);
  group.handshake(target.handle, [&](auto&) { EXPECT_TRUE(target.gets_stuck_in(target.detach())); });
}

TEST_P(Handshake, AllReachesEachThreadOnceWithOneFence) {
  Member running(group);
  const Member aside(group, native);
  Member caller(group);
  std::mutex mutex;
  std::multiset<void*> reached;
  EXPECT_TRUE(caller.gets_stuck_in([&] {
    const FenceWatch watch;
    outcome = group.handshake_all([&](const ThreadHandle& handle) {
      const std::lock_guard lock(mutex);
      reached.insert(handle.context());
    });
    // Without membarrier, the caller's own two state changes fence as well.
    EXPECT_EQ(watch.total(), GetParam() == FenceMode::asymmetric ? 1 : 3);
  }));
  running.run(running.poll());
  caller.finish();
  EXPECT_EQ(outcome, Outcome::done);
  EXPECT_EQ(reached, (std::multiset<void*>{&running, aside.handle.context(), &caller}));
}

TEST_P(Handshake, AllServesTheOthersDespiteAStragglerOrAnException) {
  const Member straggler(group);
  const Member one(group, native);
  const Member other(group, blocked);
  int runs = 0;
  EXPECT_EQ(group.handshake_all([&](auto&) { ++runs; }, soon()), Outcome::timed_out);
  EXPECT_EQ(runs, 2);
  EXPECT_THROW(group.handshake_all([&](auto&) { throw std::range_error(std::to_string(++runs)); }, soon()),
               std::range_error);
  EXPECT_EQ(runs, 4);
}

TEST_P(Handshake, PollKeepsErrno) {
  Member target(group);
  EXPECT_TRUE(requester.gets_stuck_in([&] { group.handshake(target.handle, [](auto&) { errno = EBADF; }); }));
  target.run([&] {
    errno = EDOM;
    target.thread->poll();
    EXPECT_EQ(errno, EDOM);
  });
  requester.finish();
}

TEST_P(Handshake, RejectsWhatCouldNeverWork) {
  ThreadGroup another;
  const Member stranger(another, native);
  EXPECT_THROW(group.handshake(stranger.handle, nothing), std::invalid_argument);
  EXPECT_THROW(group.handshake(ThreadHandle(), nothing), std::invalid_argument);

  const AttachedThread self(group);
  EXPECT_THROW(AttachedThread{group}, std::invalid_argument);
  const auto nested = [&](auto&) { group.handshake(self.handle(), nothing, at_once()); };
  EXPECT_THROW(group.handshake(self.handle(), nested), std::invalid_argument);
  EXPECT_THROW(group.safepoint([&](auto) { const AttachedThread late(another); }), std::invalid_argument);
  EXPECT_EQ(self.state(), managed);
}

TEST_P(Handshake, FastPathsFenceOnlyWithoutMembarrier) {
  AttachedThread self(group);
  const int each = GetParam() == FenceMode::symmetric ? 1 : 0;
  const FenceWatch watch;
  self.poll();
  EXPECT_EQ(watch.total(), 0);
  self.set_state(native);
  self.set_state(managed);
  EXPECT_EQ(watch.total(), 2 * each);
  const CriticalRegion outer(self);
  EXPECT_EQ(watch.total(), 3 * each);
  {
    const CriticalRegion inner(self);
  }
  EXPECT_EQ(watch.total(), 3 * each);
}

TEST(HandshakeFallback, ThreadStoresItsStateThenFencesThenReadsItsPoll) {
  ThreadGroup group{AsymmetricFence(FenceMode::symmetric)};
  AttachedThread self(group, native);
  Actor requester;
  bool ran = false;
  const FenceWatch watch([&] {
    EXPECT_TRUE(requester.gets_stuck_in([&] { group.handshake(self.handle(), [&](auto&) { ran = true; }); }));
  });
  self.set_state(managed);
  EXPECT_TRUE(ran);
  self.poll();
}

TEST(HandshakeLifetime, ThreadsAndSuspensionsMayOutliveTheGroup) {
  std::optional<ThreadGroup> group(std::in_place);
  Member target(*group, native);
  Suspension suspension = group->suspend(target.handle);
  group.reset();
  EXPECT_TRUE(target.gets_stuck_in(target.become(managed)));
  suspension.resume();
  EXPECT_FALSE(target.is_stuck());
}

}  // namespace
}  // namespace vmcost::test
