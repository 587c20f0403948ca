// Every kind of request at once, against threads that come and go. The data that the protocol guards is not atomic, so
// ThreadSanitizer checks each hand-over. VMCOST_STRESS_SECONDS makes it a soak.
#include <algorithm>
#include <cstdlib>
#include <random>

#include "os/words.hpp"
#include "sync/kit/group_test.hpp"

namespace vmcost::test {
namespace {

/// Two halves that are equal except while their owner is at work.
struct Pair {
  void change() {
    first = first + 1;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    second = second + 1;
  }
  volatile long first = 0;
  volatile long second = 0;
};

struct Data {
  Pair managed;   // For the thread while it is managed, and for operations and safepoints.
  Pair critical;  // For the thread in a critical region, and for its suspenders to read.
  std::atomic<long> changes{0};
};

void change_managed(Data& data) {
  EXPECT_EQ(+data.managed.first, +data.managed.second);
  data.managed.change();
  data.changes.fetch_add(1, std::memory_order_relaxed);
}

void operate(const ThreadHandle& handle) { change_managed(*static_cast<Data*>(handle.context())); }

void inspect(ThreadGroup& group, const ThreadHandle& target, ThreadGroup::Deadline deadline) {
  if (const Suspension suspension = group.suspend(target, deadline)) {
    const Pair& pair = static_cast<Data*>(target.context())->critical;
    const long before = pair.first;
    std::this_thread::yield();
    EXPECT_EQ(+pair.first, before);
    EXPECT_EQ(+pair.second, before);
  }
}

void request(ThreadGroup& group, const ThreadHandle& self, std::mt19937& random) {
  const auto threads = group.threads();
  const ThreadHandle& target = threads[random() % threads.size()];
  const auto deadline = random() % 4 == 0 ? std::chrono::steady_clock::now() + std::chrono::microseconds(random() % 50)
                                          : ThreadGroup::no_deadline;
  switch (random() % 4) {
    case 0:
      group.handshake(target, operate, deadline);
      break;
    case 1:
      group.handshake_all(operate, deadline);
      break;
    case 2:
      group.safepoint([](auto stopped) { std::ranges::for_each(stopped, operate); }, deadline);
      break;
    default:
      if (target != self) {
        inspect(group, target, deadline);
      }
  }
}

// NOLINTNEXTLINE(misc-no-recursion): scopes nest, to a depth of three.
void act(ThreadGroup& group, AttachedThread& self, Data& data, std::mt19937& random, int depth, bool critical) {
  if (self.state() == ThreadState::managed) {
    change_managed(data);
  }
  if (critical) {
    data.critical.change();
  }
  const auto choice = random() % 16;
  if (choice < 6 && depth < 3) {
    const StateScope scope(self, static_cast<ThreadState>(choice % 3));
    act(group, self, data, random, depth + 1, critical);
  } else if (choice < 10 && depth < 3) {
    const CriticalRegion region(self);
    act(group, self, data, random, depth + 1, true);
  } else if (choice == 10 && !critical) {
    request(group, self.handle(), random);
  } else if (choice == 11) {
    std::this_thread::yield();
  }
  self.poll();
}

class Stress : public GroupTest {};

INSTANTIATE_TEST_SUITE_P(, Stress, both_modes, parameter_name<FenceMode>);

TEST_P(Stress, NoUpdateIsLostOrSeenHalfDone) {
  const char* seconds = std::getenv("VMCOST_STRESS_SECONDS");
  const auto start = at_once();
  const auto soak = std::chrono::seconds(detail::to_number(seconds != nullptr ? seconds : "").value_or(0));
  const auto limit = start + soak + std::chrono::seconds(3);
  std::array<Data, 4> all;
  {
    std::array<std::jthread, all.size()> threads;
    for (unsigned seed = 0; seed < all.size(); ++seed) {
      threads.at(seed) = std::jthread([&, seed] {
        std::mt19937 random(seed);
        for (int life = 0; life == 0 || ((life < 300 || at_once() < start + soak) && at_once() < limit); ++life) {
          AttachedThread self(group, static_cast<ThreadState>(random() % 3), &all.at(seed));
          for (int step = 0; step < 40; ++step) {
            act(group, self, all.at(seed), random, 0, false);
          }
        }
      });
    }
  }
  for (const Data& data : all) {
    EXPECT_GT(data.changes, 0);
    EXPECT_EQ(+data.managed.first, data.changes);
    EXPECT_EQ(+data.managed.second, data.changes);
  }
  EXPECT_TRUE(group.threads().empty());
}

}  // namespace
}  // namespace vmcost::test
