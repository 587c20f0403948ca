// A toy runtime: one worker, and a main thread that samples it, stops the world, and suspends it like a debugger.
#include <array>
#include <chrono>
#include <iostream>
#include <latch>
#include <thread>

#include "vmcost/sync/thread_group.hpp"

using namespace std::chrono_literals;

namespace {

struct Worker {
  long steps = 0;                // Changed only while managed.
  std::array<long, 2> pinned{};  // Changed only in a critical region.
};

Worker& worker_of(const vmcost::ThreadHandle& thread) { return *static_cast<Worker*>(thread.context()); }

void work(const std::stop_token& stop, vmcost::ThreadGroup& group, Worker& worker, std::latch& attached) {
  vmcost::AttachedThread self(group, vmcost::ThreadState::managed, &worker);
  attached.count_down();
  while (!stop.stop_requested()) {
    ++worker.steps;
    self.poll();

    const vmcost::StateScope native(self, vmcost::ThreadState::native);
    std::this_thread::sleep_for(100us);  // Or free a large block: no requester waits for this.

    const vmcost::CriticalRegion region(self);
    ++worker.pinned[0];
    ++worker.pinned[1];
  }
}

}  // namespace

int main() {
  vmcost::ThreadGroup group;
  Worker worker;
  std::latch attached(1);
  const std::jthread runner([&](const std::stop_token& stop) { work(stop, group, worker, attached); });
  attached.wait();
  const vmcost::ThreadHandle thread = group.threads().front();
  bool consistent = true;

  long steps = 0;
  group.handshake(thread, [&](const vmcost::ThreadHandle& target) { steps = worker_of(target).steps; });

  group.safepoint([](std::span<const vmcost::ThreadHandle> stopped) {
    for (const vmcost::ThreadHandle& each : stopped) {
      worker_of(each).steps = 0;
    }
  });

  if (const vmcost::Suspension suspension = group.suspend(thread, std::chrono::steady_clock::now() + 1s)) {
    consistent = worker.pinned[0] == worker.pinned[1];
  }  // The thread resumes here.

  std::cout << "sampled at step " << steps << " with " << name_of(group.fence_mode()) << " fences\n";
  return consistent ? 0 : 1;
}
