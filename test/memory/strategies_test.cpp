#include <sys/mman.h>

#include <algorithm>

#include <gmock/gmock.h>

#include "kit/refusal.hpp"
#include "kit/residency.hpp"
#include "memory/kernel_spy.hpp"
#include "os/huge_pages.hpp"
#include "vmcost/error.hpp"
#include "vmcost/memory/resource.hpp"

namespace vmcost {
namespace {

using test::Call;
using test::mebibyte;
using test::unmap_call;
using testing::ElementsAre;
using testing::Field;

class Strategies : public testing::Test {
 protected:
  /// The calls that release a block of three slices, which starts at a slice's edge.
  std::vector<Call> release(Strategy strategy, Source source = Source::mmap) {
    MemoryResource memory({.source = source, .strategy = strategy, .slice_bytes = slice, .pace = Pace::off});
    Buffer buffer = memory.acquire(3 * slice, slice);
    spy.forget();
    buffer.release();
    return spy.calls();
  }

  static testing::Matcher<Call> call(int what, std::size_t size) {
    return testing::AllOf(Field(&Call::what, what), testing::Property(&Call::size, size));
  }

  test::KernelSpy spy;
  std::size_t slice = detail::huge_page_multiple(2 * mebibyte);
};

TEST_F(Strategies, DirectIsOneCall) {
  EXPECT_THAT(release(Strategy::direct), ElementsAre(call(unmap_call, 3 * slice)));
}

TEST_F(Strategies, SlicedUnmapIsOneCallASlice) {
  const auto unmap = call(unmap_call, slice);
  EXPECT_THAT(release(Strategy::sliced_unmap), ElementsAre(unmap, unmap, unmap));
}

TEST_F(Strategies, PurgeFirstPurgesEachSliceAndThenUnmaps) {
  const auto purge = call(MADV_DONTNEED, slice);
  EXPECT_THAT(release(Strategy::purge_first), ElementsAre(purge, purge, purge, call(unmap_call, 3 * slice)));
}

TEST_F(Strategies, LazyAdvisesAndPoolMakesNoCall) {
  const auto advice = call(MADV_FREE, slice);
  EXPECT_THAT(release(Strategy::lazy), ElementsAre(advice, advice, advice));
  EXPECT_THAT(release(Strategy::pool), testing::IsEmpty());
}

TEST_F(Strategies, AHeapBlockIsPurgedOnlyInItsWholePages) {
  Buffer buffer((40 * mebibyte) + 100);
  const auto pages = whole_pages(buffer.bytes());
  buffer.release();
  std::size_t purged = 0;
  for (const Call& made : spy.calls()) {
    EXPECT_GE(made.bytes.data(), pages.data());
    EXPECT_LE(made.bytes.data() + made.bytes.size(), pages.data() + pages.size());
    purged += made.bytes.size();
  }
  EXPECT_EQ(purged, pages.size());
}

TEST_F(Strategies, AHeapBlockThatTheAllocatorKeepsIsOnlyFreed) {
  std::thread([] {}).join();
  for (const Strategy strategy : {Strategy::purge_first, Strategy::deferred}) {
    MemoryResource memory({.strategy = strategy});
    // glibc maps the first block of a size, and keeps the later ones.
    memory.acquire(3 * mebibyte);
    memory.drain();
    spy.forget();
    memory.acquire(3 * mebibyte);
    EXPECT_EQ(memory.held_bytes(), 0U);
    EXPECT_THAT(spy.calls(), testing::IsEmpty());
  }
}

TEST_F(Strategies, AFailedPurgeStillReleasesAndIsReported) {
  MemoryResource memory({.source = Source::mmap});
  Buffer thrown = memory.acquire(page_size());
  spy.fail_purges();
  EXPECT_THROW(thrown.release(), Unavailable);
  EXPECT_EQ(thrown.size(), 0U);
  memory.acquire(page_size());
  EXPECT_THROW(memory.drain(), Unavailable);
  EXPECT_NO_THROW(memory.drain());
  EXPECT_EQ(std::ranges::count(spy.calls(), unmap_call, &Call::what), 2);
}

TEST(Lazy, IsUnavailableWithoutMadvFreeAndNeverSwapped) {
  test::with_refusals({test::refused_advice(MADV_FREE, EINVAL)},
                      [] { EXPECT_THROW(MemoryResource({.strategy = Strategy::lazy}), Unavailable); });
}

class Caches : public testing::TestWithParam<Strategy> {
 protected:
  test::KernelSpy spy;
  MemoryResource memory{{.source = Source::mmap, .strategy = GetParam(), .limit_bytes = 2 * mebibyte}};
};

TEST_P(Caches, ReuseABlockForANearSize) {
  const std::byte* first = memory.acquire(mebibyte).data();
  EXPECT_EQ(memory.held_bytes(), mebibyte);
  const Buffer again = memory.acquire(mebibyte - 100'000);
  EXPECT_EQ(again.data(), first);
  EXPECT_EQ(again.size(), mebibyte - 100'000);
  EXPECT_EQ(memory.held_bytes(), 0U);
}

TEST_P(Caches, EvictTheOldestBeyondTheBound) {
  std::array buffers{memory.acquire(mebibyte), memory.acquire(mebibyte), memory.acquire(mebibyte)};
  const std::byte* oldest = buffers[0].data();
  std::ranges::for_each(buffers, &Buffer::release);
  EXPECT_EQ(memory.held_bytes(), 2 * mebibyte);
  EXPECT_EQ(spy.calls().back().what, unmap_call);
  EXPECT_EQ(spy.calls().back().bytes.data(), oldest);
}

TEST_P(Caches, LetAnOversizedBlockPassWithoutEvicting) {
  memory.acquire(mebibyte);
  memory.acquire(3 * mebibyte);
  EXPECT_EQ(memory.held_bytes(), mebibyte);
}

TEST_P(Caches, GiveAllBackWhenTrimmed) {
  memory.acquire(mebibyte);
  memory.trim();
  EXPECT_EQ(memory.held_bytes(), 0U);
  EXPECT_EQ(spy.calls().back().what, unmap_call);
}

INSTANTIATE_TEST_SUITE_P(Strategy, Caches, testing::Values(Strategy::lazy, Strategy::pool),
                         [](const auto& info) { return std::string(name_of(info.param)); });

}  // namespace
}  // namespace vmcost
