// The inline paths as a user's compiler emits them, for check.cmake to disassemble.
#include "vmcost/sync/asymmetric_fence.hpp"
#include "vmcost/sync/attached_thread.hpp"
#include "vmcost/sync/card_table.hpp"

using vmcost::AttachedThread;
using vmcost::CardTable;
using vmcost::WriteBarrier;

extern "C" {

int light_fence(const vmcost::AsymmetricFence& fence, std::atomic<int>& mine, const std::atomic<int>& theirs) {
  mine.store(1, std::memory_order_relaxed);
  fence.light();
  return theirs.load(std::memory_order_relaxed);
}

void poll_once(AttachedThread& thread) { thread.poll(); }

void state_change(AttachedThread& thread) { const vmcost::StateScope native(thread, vmcost::ThreadState::native); }

void critical_region(AttachedThread& thread) { const vmcost::CriticalRegion region(thread); }

void global_barrier(CardTable<WriteBarrier::conditional_global>& table, std::atomic<void*>& slot, void* value) {
  table.store(slot, value);
}

void storeload_barrier(CardTable<WriteBarrier::conditional_storeload>& table, std::atomic<void*>& slot, void* value) {
  table.store(slot, value);
}
}
