// Large buffers that neither fault on first use nor stall other threads when they go.
#include <cstdio>
#include <memory_resource>
#include <vector>

#include "vmcost/memory/allocator.hpp"
#include "vmcost/memory/resource.hpp"

namespace {

void one_buffer() {
  vmcost::Buffer buffer(64 << 20, {.pretouch = vmcost::Pretouch::automatic, .pretouch_threads = 2});
  buffer.bytes()[0] = std::byte{1};  // No page fault. At the end of the scope: purge first, then free.
}

bool containers() {
  vmcost::MemoryResource memory({.strategy = vmcost::Strategy::deferred});
  {
    const std::pmr::vector<char> table(64 << 20, &memory);
  }  // Only queues the block.
  memory.drain();  // Waits until the kernel has it back.
  return memory.held_bytes() == 0;
}

bool reuse() {
  vmcost::MemoryResource pool({.strategy = vmcost::Strategy::pool, .limit_bytes = 256 << 20});
  for (int request = 0; request < 100; ++request) {
    const vmcost::Buffer scratch = pool.acquire(8 << 20);  // The same pages every time.
    vmcost::pretouch(scratch.bytes());
  }
  return pool.held_bytes() == 8 << 20;
}

}  // namespace

int main() {
  const vmcost::AllocatorInfo allocator = vmcost::allocator_in_use();
  std::printf("%s %s\n", allocator.name.c_str(), allocator.version.c_str());
  one_buffer();
  return containers() && reuse() ? 0 : 1;
}
