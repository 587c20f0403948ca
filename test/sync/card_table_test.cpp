#include "vmcost/sync/card_table.hpp"

#include <sys/syscall.h>

#include <random>
#include <stdexcept>
#include <thread>

#include <gtest/gtest.h>

#include "kit/refusal.hpp"
#include "sync/kit/interception.hpp"
#include "vmcost/error.hpp"

namespace vmcost::test {
namespace {

using Slot = std::atomic<long>;
constexpr std::size_t slots_per_card = CardTable<WriteBarrier::unconditional>::card_size / sizeof(Slot);

template <class Barrier>
class Cards : public testing::Test {
 protected:
  void SetUp() override {
    try {
      table.emplace(std::as_writable_bytes(std::span(heap)));
    } catch (const Unavailable& error) {
      GTEST_SKIP() << error.what();
    }
  }

  Slot& slot(std::size_t card) { return heap.at(card * slots_per_card); }
  std::size_t first_slot(std::span<std::byte> card) {
    return static_cast<std::size_t>(reinterpret_cast<Slot*>(card.data()) - heap.data());
  }

  // The last card is short.
  std::vector<Slot> heap = std::vector<Slot>((9 * slots_per_card) + 1);
  std::optional<CardTable<Barrier::value>> table;
};

template <WriteBarrier Barrier>
using Use = std::integral_constant<WriteBarrier, Barrier>;
using SoundBarriers = testing::Types<Use<WriteBarrier::unconditional>, Use<WriteBarrier::conditional_storeload>,
                                     Use<WriteBarrier::conditional_global>>;
TYPED_TEST_SUITE(Cards, SoundBarriers);

TYPED_TEST(Cards, PassScansExactlyTheMarkedCards) {
  EXPECT_EQ(this->table->card_count(), 10);
  this->table->store(this->heap[slots_per_card - 1], 1);
  this->table->store(this->heap.back(), 2);
  EXPECT_TRUE(this->table->is_dirty(&this->slot(0)));
  EXPECT_FALSE(this->table->is_dirty(&this->slot(1)));

  Precleaner precleaner(*this->table, 100);
  std::vector<std::pair<std::size_t, std::size_t>> scanned;
  const auto note = [&](std::span<std::byte> card) { scanned.emplace_back(this->first_slot(card), card.size()); };
  EXPECT_EQ(precleaner.pass(note).cards_cleaned, 2);
  EXPECT_EQ(scanned, (decltype(scanned){{0, 512}, {9 * slots_per_card, sizeof(Slot)}}));
  EXPECT_EQ(precleaner.pass(note).fences, 0);
}

TYPED_TEST(Cards, CleansABatchThenFencesOnceThenScans) {
  for (std::size_t card = 0; card < 10; ++card) {
    this->table->store(this->slot(card), 1);
  }
  std::size_t scans = 0;
  std::size_t cleaned = 0;
  const FenceWatch watch([&] {
    EXPECT_EQ(scans, cleaned);
    cleaned = std::min<std::size_t>(cleaned + 4, 10);
    for (std::size_t card = 0; card < 10; ++card) {
      EXPECT_EQ(this->table->is_dirty(&this->slot(card)), card >= cleaned);
    }
  });
  const auto counts = Precleaner(*this->table, 4).pass([&](auto) { EXPECT_LE(++scans, cleaned); });
  EXPECT_EQ(counts.fences, 3);
  EXPECT_EQ(watch.total(), 3);
  EXPECT_EQ(watch.membarriers(), TypeParam::value == WriteBarrier::conditional_global ? 3 : 0);
}

TYPED_TEST(Cards, StoreDuringTheScanLeavesTheCardDirty) {
  this->table->store(this->slot(0), 1);
  Precleaner(*this->table, 1).pass([&](auto) { this->table->store(this->slot(0), 2); });
  EXPECT_TRUE(this->table->is_dirty(&this->slot(0)));
}

TYPED_TEST(Cards, ScanThatThrowsLosesNoCard) {
  for (std::size_t card = 0; card < 3; ++card) {
    this->table->store(this->slot(card), 1);
  }
  Precleaner precleaner(*this->table, 3);
  int scans = 0;
  const auto scan = [&](auto) {
    if (++scans == 2) {
      throw std::range_error("x");
    }
  };
  EXPECT_THROW(precleaner.pass(scan), std::range_error);
  EXPECT_FALSE(this->table->is_dirty(&this->slot(0)));
  EXPECT_EQ(precleaner.pass(scan).cards_cleaned, 2);
}

TYPED_TEST(Cards, ConcurrentPrecleaningLosesNoUpdate) {
  std::vector<long> seen(this->heap.size());
  const auto scan = [&](std::span<std::byte> card) {
    for (std::size_t index = this->first_slot(card), end = index + (card.size() / sizeof(Slot)); index < end; ++index) {
      seen[index] = this->heap[index].load(std::memory_order_acquire);
    }
  };
  Precleaner precleaner(*this->table, 3);
  std::atomic<int> running = 2;
  const auto mutate = [&](unsigned seed) {
    std::mt19937 random(seed);
    for (long value = 1; value <= 20000; ++value) {
      this->table->store(this->heap[random() % this->heap.size()], value);
    }
    --running;
  };
  const std::jthread one(mutate, 1);
  const std::jthread other(mutate, 2);
  while (running > 0) {
    precleaner.pass(scan);
  }
  precleaner.pass(scan);
  for (std::size_t index = 0; index < seen.size(); ++index) {
    EXPECT_EQ(seen[index], this->heap[index]);
  }
}

TEST(CardTable, EmptyHeapHasNoCardsAndABatchMustHoldOne) {
  CardTable<WriteBarrier::conditional_unfenced> table({});
  EXPECT_EQ(Precleaner(table, SIZE_MAX).pass([](auto) {}).cards_cleaned, 0);
  EXPECT_THROW(Precleaner(table, 0), std::invalid_argument);
}

TEST(CardTable, GlobalBarrierNeedsMembarrierAndTheOthersDoNot) {
  with_refusals({{SYS_membarrier, ENOSYS}}, [] {
    EXPECT_THROW(CardTable<WriteBarrier::conditional_global>({}), Unavailable);
    EXPECT_NO_THROW(CardTable<WriteBarrier::conditional_storeload>({}));
  });
}

}  // namespace
}  // namespace vmcost::test
