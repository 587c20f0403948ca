#include "vmcost/memory/resource.hpp"

#include <sys/prctl.h>

#include <algorithm>
#include <numeric>

#include <gmock/gmock.h>

#include "kit/refusal.hpp"
#include "kit/residency.hpp"
#include "memory/kernel_spy.hpp"
#include "os/align.hpp"
#include "vmcost/error.hpp"

namespace vmcost {
namespace {

using test::mebibyte;

class EachStrategy : public testing::TestWithParam<Named<Strategy>> {
 protected:
  MemoryOptions options{.source = Source::mmap, .strategy = GetParam().value};
};

TEST_P(EachStrategy, ServesAGrowingContainer) {
  MemoryResource memory(options);
  std::pmr::vector<std::uint64_t> numbers(&memory);
  for (std::size_t size = 1000; size <= 256'000; size *= 4) {
    numbers.resize(size, 1);
  }
  EXPECT_EQ(std::accumulate(numbers.begin(), numbers.end(), 0UL), 256'000U);
  memory.drain();
}

TEST_P(EachStrategy, MeetsAnAlignmentEvenFromItsCache) {
  MemoryResource memory(options);
  memory.acquire(mebibyte);
  EXPECT_EQ(detail::address_of(memory.acquire(mebibyte, 64 * mebibyte).data()) % (64 * mebibyte), 0U);
}

TEST_P(EachStrategy, ABufferMayOutliveItsResource) {
  test::KernelSpy spy;
  Buffer buffer = MemoryResource(options).acquire(mebibyte);
  const std::byte* address = buffer.data();
  std::ranges::fill(buffer.bytes(), std::byte{1});
  buffer = {};
  EXPECT_EQ(spy.calls().back().what, test::unmap_call);
  EXPECT_LE(address, spy.calls().back().bytes.data());
}

TEST_P(EachStrategy, RunningOutOfAddressesIsBadAlloc) {
  MemoryResource memory(options);
  EXPECT_THROW(memory.acquire(std::size_t{1} << 62), std::bad_alloc);
  EXPECT_THROW(memory.acquire(std::numeric_limits<std::size_t>::max()), std::bad_alloc);
}

TEST_P(EachStrategy, NoFailedAllocationLosesABlock) {
  options.pretouch = Pretouch::store;
  options.pretouch_threads = 2;
  options.pages = Pages::small;
  constexpr std::size_t size = 8 * mebibyte;
  const auto bytes_in = [](test::KernelSpy& spy, int what) {
    const std::vector<test::Call> calls = spy.calls();
    return std::accumulate(calls.begin(), calls.end(), std::size_t{0}, [&](std::size_t sum, const test::Call& call) {
      return sum + (call.what == what ? call.bytes.size() : 0);
    });
  };
  constexpr int no_huge_pages_advice = 15;
  int failures = 0;
  for (bool failed = true; failed; failures += failed ? 1 : 0) {
    test::KernelSpy spy;
    {
      const test::FailingAllocation failing(failures);
      try {
        MemoryResource memory(options);
        memory.acquire(size);
        memory.drain();
      } catch (const std::bad_alloc&) {
        EXPECT_TRUE(test::FailingAllocation::happened());
      }
      failed = test::FailingAllocation::happened();
    }
    // Each block that was made was also advised.
    EXPECT_GE(bytes_in(spy, test::unmap_call), bytes_in(spy, no_huge_pages_advice)) << "at allocation " << failures;
  }
  EXPECT_GT(failures, 3);
}

INSTANTIATE_TEST_SUITE_P(Resource, EachStrategy, testing::ValuesIn(names(Strategy{})),
                         [](const auto& info) { return std::string(info.param.name); });

TEST(Resource, SmallRequestsGoUpstream) {
  MemoryResource memory({.upstream_below_bytes = 1000}, std::pmr::null_memory_resource());
  EXPECT_THROW(static_cast<void>(memory.allocate(999)), std::bad_alloc);
  EXPECT_NO_THROW(memory.deallocate(memory.allocate(1000), 1000));
}

TEST(Resource, ASmallRequestMeetsItsAlignment) {
  MemoryResource memory;
  for (const std::size_t alignment : {1U, 16U, 64U, 4096U}) {
    void* const block = memory.allocate(24, alignment);
    EXPECT_EQ(detail::address_of(block) % alignment, 0U);
    memory.deallocate(block, 24, alignment);
  }
}

TEST(Resource, RejectsInvalidCombinations) {
  const auto populating = [](auto change) {
    MemoryOptions options{.source = Source::mmap, .pretouch = Pretouch::map_populate};
    change(options);
    return options;
  };
  for (const MemoryOptions& options : {
           MemoryOptions{.strategy = Strategy::sliced_unmap},
           MemoryOptions{.slice_bytes = 0},
           populating([](MemoryOptions& o) { o.source = Source::heap; }),
           populating([](MemoryOptions& o) { o.pages = Pages::huge; }),
           populating([](MemoryOptions& o) { o.pretouch_threads = 2; }),
       }) {
    EXPECT_THROW(MemoryResource{options}, std::invalid_argument);
  }
  EXPECT_THROW(Buffer(0), std::invalid_argument);
  EXPECT_THROW(Buffer(1, {.strategy = Strategy::deferred}), std::invalid_argument);
}

TEST(Resource, BuffersComePretouched) {
  if (!test::can_count_backed_bytes()) {
    GTEST_SKIP() << "no usable page map";
  }
  const auto backed_by = [](Pretouch method) {
    return test::backed(Buffer(mebibyte, {.source = Source::mmap, .pretouch = method}).bytes());
  };
  EXPECT_EQ(backed_by(Pretouch::automatic), mebibyte);
  if (!test::can_refuse()) {
    GTEST_SKIP() << "an emulator drops MAP_POPULATE";
  }
  EXPECT_EQ(backed_by(Pretouch::map_populate), mebibyte);
}

TEST(Resource, HugePagesAreAlignedFromEitherSource) {
  if (!test::kernel_gives_huge_pages()) {
    GTEST_SKIP() << "huge pages are off";
  }
  for (const Source source : {Source::heap, Source::mmap}) {
    EXPECT_EQ(detail::address_of(Buffer(mebibyte, {.source = source, .pages = Pages::huge}).data()) % *huge_page_size(),
              0U);
  }
}

TEST(Resource, HugePagesAreUnavailableOnceDisabledForTheProcess) {
  test::with_refusals({}, [] {
    ASSERT_EQ(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0), 0);
    EXPECT_THROW(MemoryResource({.pages = Pages::huge}), Unavailable);
  });
}

}  // namespace
}  // namespace vmcost
