// A collector that rescans only the parts of a heap where references changed.
#include "vmcost/sync/card_table.hpp"

#include <atomic>
#include <iostream>
#include <span>
#include <vector>

#include "vmcost/error.hpp"

using vmcost::WriteBarrier;

namespace {

template <WriteBarrier Barrier>
int collect() {
  int object = 0;
  int found = 0;

  using Slot = std::atomic<int*>;
  std::vector<Slot> heap(100'000);
  vmcost::CardTable<Barrier> cards(std::as_writable_bytes(std::span(heap)));

  // On any mutator thread:
  cards.store(heap[4711], &object);

  // On the collector's thread, at the same time:
  vmcost::Precleaner precleaner(cards, 1024);
  precleaner.pass([&](std::span<std::byte> card) {
    for (const Slot& slot : std::span(reinterpret_cast<Slot*>(card.data()), card.size() / sizeof(Slot))) {
      found += slot.load(std::memory_order_acquire) == &object ? 1 : 0;
    }
  });

  std::cout << name_of(Barrier) << ": found " << found << " reference\n";
  return found == 1 ? 0 : 1;
}

}  // namespace

int main() {
  try {
    return collect<WriteBarrier::conditional_global>();
  } catch (const vmcost::Unavailable&) {
    return collect<WriteBarrier::conditional_storeload>();
  }
}
