// A user's program, which uses every public name of the library.
#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <memory_resource>
#include <stdexcept>
#include <string>
#include <thread>
#include <tuple>
#include <vector>
#include <vmcost/error.hpp>
#include <vmcost/memory/allocator.hpp>
#include <vmcost/memory/buffer.hpp>
#include <vmcost/memory/options.hpp>
#include <vmcost/memory/pretouch.hpp>
#include <vmcost/memory/resource.hpp>
#include <vmcost/names.hpp>
#include <vmcost/os/advice.hpp>
#include <vmcost/os/affinity.hpp>
#include <vmcost/os/mapping.hpp>
#include <vmcost/os/pages.hpp>
#include <vmcost/sync/asymmetric_fence.hpp>
#include <vmcost/sync/attached_thread.hpp>
#include <vmcost/sync/card_table.hpp>
#include <vmcost/sync/fence.hpp>
#include <vmcost/sync/thread_group.hpp>

#include <gtest/gtest.h>

namespace {

using namespace vmcost;

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// Programs may have stored the numbers as well as the names.
template <class Enum>
void expect_numbered_in_order(std::initializer_list<Enum> values) {
  int number = 0;
  for (const Enum value : values) {
    EXPECT_EQ(static_cast<int>(value), number++);
  }
}

template <NamedEnum Enum>
void expect_names(std::initializer_list<Enum> values, const std::string& expected) {
  expect_numbered_in_order(values);
  std::string text;
  for (const Enum value : values) {
    EXPECT_EQ(from_name<Enum>(name_of(value)), value);
    text.append(text.empty() ? "" : " ").append(name_of(value));
  }
  EXPECT_EQ(text, expected);
}

/// Whether a kernel offers a mechanism is not the library's promise.
void where_available(const auto& use) {
  try {
    use();
  } catch (const Unavailable& refusal) {
    const std::system_error& error = refusal;
    EXPECT_TRUE(error.code());
  }
}

TEST(ReleasedProgram, EnumsKeepTheirNumbersAndNames) {
  expect_names({Source::heap, Source::mmap}, "heap mmap");
  expect_names({Pages::system, Pages::small, Pages::huge}, "system small huge");
  expect_names({Strategy::direct, Strategy::sliced_unmap, Strategy::purge_first, Strategy::lazy, Strategy::deferred,
                Strategy::pool},
               "direct sliced_unmap purge_first lazy deferred pool");
  expect_names({Pretouch::none, Pretouch::read, Pretouch::store, Pretouch::atomic_add, Pretouch::memset,
                Pretouch::populate_read, Pretouch::populate_write, Pretouch::map_populate, Pretouch::automatic},
               "none read store atomic_add memset populate_read populate_write map_populate auto");
  expect_names({Pace::automatic, Pace::on, Pace::off}, "auto on off");
  expect_names({FenceMode::asymmetric, FenceMode::symmetric}, "asymmetric symmetric");
  expect_names({FenceMethod::local, FenceMethod::private_expedited, FenceMethod::private_sync_core,
                FenceMethod::global_expedited, FenceMethod::global, FenceMethod::mprotect, FenceMethod::signal,
                FenceMethod::shared},
               "local private_expedited private_sync_core global_expedited global mprotect signal shared");
  expect_names({ThreadState::managed, ThreadState::native, ThreadState::blocked}, "managed native blocked");
  expect_names({WriteBarrier::unconditional, WriteBarrier::conditional_unfenced, WriteBarrier::conditional_storeload,
                WriteBarrier::conditional_global},
               "unconditional conditional_unfenced conditional_storeload conditional_global");
  expect_numbered_in_order({Advice::dont_need, Advice::free, Advice::huge_pages, Advice::no_huge_pages,
                            Advice::populate_read, Advice::populate_write});
  expect_numbered_in_order({Outcome::done, Outcome::detached, Outcome::timed_out});

  constexpr Named<Source> first = names(Source{}).front();
  static_assert(first.value == Source::heap && first.name == "heap" && !first.summary.empty());
  static_assert(Named<Source>{Source::mmap, "name", "summary"}.summary == "summary");
  static_assert(!from_name<Source>("none of them"));
}

TEST(ReleasedProgram, StructsTakeTheirMembersInTheReleasedOrder) {
  const MemoryOptions memory{Source::mmap, Pages::small, Strategy::pool, Pretouch::store, 2, 3, 4, {5}, 6};
  EXPECT_EQ(std::tie(memory.source, memory.pages, memory.strategy, memory.pretouch),
            std::tuple(Source::mmap, Pages::small, Strategy::pool, Pretouch::store));
  EXPECT_EQ(std::tie(memory.pretouch_threads, memory.slice_bytes, memory.limit_bytes, memory.reclaimer_cpus,
                     memory.upstream_below_bytes),
            std::tuple(2U, std::size_t{3}, std::size_t{4}, std::vector{5}, std::size_t{6}));

  constexpr MappingOptions mapping{4096, true};
  static_assert(mapping.alignment == 4096 && mapping.populate);
  constexpr Precleaner::Counts counts{1, 2};
  static_assert(counts.cards_cleaned == 1 && counts.fences == 2);

  const AllocatorInfo info{"a", "b", "c", AllocatorOptions{{"d", "e"}}};
  EXPECT_EQ(info.name + info.version + info.path + info.options.at("d"), "abce");
}

TEST(ReleasedProgram, DefaultOptionsMeanWhatTheyDid) {
  const MemoryOptions memory;
  EXPECT_EQ(std::tie(memory.source, memory.pages, memory.strategy, memory.pretouch, memory.pretouch_threads),
            std::tuple(Source::heap, Pages::system, Strategy::purge_first, Pretouch::none, 1U));
  EXPECT_EQ(memory.pace, Pace::automatic);
  EXPECT_EQ(memory.limit_bytes, 1024 * mebibyte);
  EXPECT_EQ(memory.upstream_below_bytes, mebibyte / 8);
  EXPECT_NO_THROW(validate(memory));
  EXPECT_THROW(validate({.source = Source::heap, .strategy = Strategy::sliced_unmap}), std::invalid_argument);
}

TEST(ReleasedProgram, MapsAdvisesAndPins) {
  const std::size_t page = page_size();
  EXPECT_GE(huge_page_size().value_or(page), page);
  Mapping mapping;
  mapping = Mapping(3 * page, {.alignment = page, .populate = true});
  EXPECT_EQ(whole_pages(mapping.bytes().subspan(1)).size(), 2 * page);
  mapping.bytes().front() = std::byte{1};
  require(Advice::dont_need);
  advise(mapping.bytes(), Advice::dont_need);
  EXPECT_EQ(mapping.bytes().front(), std::byte{0});
  Mapping adopted = Mapping::adopt(mapping.detach());
  adopted.unmap_front(page);
  EXPECT_EQ(adopted.bytes().size(), 2 * page);
  adopted.unmap();
  EXPECT_TRUE(adopted.bytes().empty());

  const std::vector<int> all = allowed_cpus();
  where_available([&] {
    const std::vector one{all.front()};
    const ScopedAffinity pinned(one);
    pin_this_thread(one);
    EXPECT_EQ(allowed_cpus(), one);
  });
  EXPECT_EQ(allowed_cpus(), all);
}

TEST(ReleasedProgram, PretouchesAndReleases) {
  Buffer buffer;
  buffer = Buffer(mebibyte, {.source = Source::mmap});
  *buffer.data() = std::byte{7};
  pretouch(buffer.bytes());
  pretouch(buffer.bytes(), resolve(Pretouch::automatic), 2);
  PretouchJob(buffer.bytes(), Pretouch::read).work();
  PretouchJob(buffer.bytes(), Pretouch::atomic_add, default_pretouch_chunk).work();
  EXPECT_EQ(*buffer.data(), std::byte{7});
  buffer.release();
  EXPECT_EQ(buffer.size(), 0U);
  EXPECT_EQ(Buffer(10).size(), 10U);
  EXPECT_THROW(Buffer(10, {.strategy = Strategy::pool}), std::invalid_argument);

  MemoryResource pool({.strategy = Strategy::pool}, std::pmr::new_delete_resource());
  pool.acquire(mebibyte, 64).release();
  EXPECT_GE(pool.held_bytes(), mebibyte);
  pool.trim();
  EXPECT_EQ(pool.held_bytes(), 0U);

  MemoryResource deferred({.strategy = Strategy::deferred});
  EXPECT_EQ(std::pmr::vector<char>(mebibyte, 'x', &deferred).back(), 'x');
  deferred.release_heap_block(std::malloc(mebibyte));
  deferred.release_mapping(Mapping(mebibyte).detach().data(), mebibyte);
  deferred.drain();
  EXPECT_EQ(deferred.held_bytes(), 0U);
  EXPECT_EQ(MemoryResource().acquire(10).size(), 10U);

  EXPECT_NE(allocator_in_use().name, "");
  where_available([] { purge_allocator(); });
}

TEST(ReleasedProgram, Fences) {
  const AsymmetricFence best;
  best.light();
  best.heavy();
  EXPECT_EQ(best.mode() == FenceMode::symmetric, static_cast<bool>(best.fallback_reason()));
  EXPECT_EQ(AsymmetricFence(FenceMode::symmetric).mode(), FenceMode::symmetric);

  Fence fence(FenceMethod::local);
  const Fence::Peer peer(fence);
  fence.issue();
  EXPECT_EQ(fence.method(), FenceMethod::local);
  EXPECT_EQ(fence.shared_calls(), std::nullopt);
  EXPECT_EQ(why_unsound(FenceMethod::private_expedited), std::nullopt);
}

TEST(ReleasedProgram, MarksCards) {
  using Table = CardTable<WriteBarrier::conditional_storeload>;
  std::array<std::atomic<std::uint64_t>, 2 * Table::card_size / sizeof(std::uint64_t)> slots{};
  Table table(std::as_writable_bytes(std::span(slots)));
  table.store(slots.front(), 1);
  EXPECT_TRUE(table.is_dirty(slots.data()));
  table.mark(&slots.back());
  const Precleaner::Scan scan = [](std::span<std::byte> card) { EXPECT_EQ(card.size(), 512U); };
  EXPECT_EQ(Precleaner(table, 8).pass(scan).cards_cleaned, table.card_count());
}

TEST(ReleasedProgram, ShakesHands) {
  ThreadGroup group{AsymmetricFence(FenceMode::symmetric)};
  EXPECT_EQ(group.fence_mode(), FenceMode::symmetric);
  EXPECT_TRUE(ThreadGroup().threads().empty());
  EXPECT_FALSE(ThreadHandle());

  int context = 0;
  AttachedThread self(group, ThreadState::managed, &context);
  self.poll();
  self.enter_critical();
  self.exit_critical();
  {
    const StateScope scope(self, ThreadState::blocked);
    const CriticalRegion region(self);
    EXPECT_EQ(self.state(), ThreadState::blocked);
  }
  self.set_state(ThreadState::native);

  std::jthread([&, target = self.handle()] {
    const ThreadGroup::Operation count = [](const ThreadHandle& on) { ++*static_cast<int*>(on.context()); };
    const ThreadGroup::SafepointOperation look = [&](std::span<const ThreadHandle> all) { EXPECT_EQ(all[0], target); };
    const ThreadGroup::Deadline later = std::chrono::steady_clock::now() + std::chrono::hours(1);
    EXPECT_EQ(group.handshake(target, count), Outcome::done);
    EXPECT_EQ(group.handshake(target, count, later), Outcome::done);
    EXPECT_EQ(group.handshake_all(count), Outcome::done);
    EXPECT_EQ(group.handshake_all(count, ThreadGroup::no_deadline), Outcome::done);
    EXPECT_EQ(group.safepoint(look), Outcome::done);
    EXPECT_EQ(group.safepoint(look, later), Outcome::done);
    Suspension suspension = group.suspend(target);
    suspension = group.suspend(target, later);
    EXPECT_EQ(suspension.outcome(), Outcome::done);
    suspension.resume();
    EXPECT_FALSE(suspension);
    EXPECT_EQ(AttachedThread(group).state(), ThreadState::managed);
  }).join();
  EXPECT_EQ(context, 4);
}

}  // namespace
