#include "vmcost/os/mapping.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <limits>
#include <random>

#include <gmock/gmock.h>

#include "kit/refusal.hpp"
#include "kit/residency.hpp"
#include "os/align.hpp"
#include "vmcost/error.hpp"
#include "vmcost/os/advice.hpp"

namespace vmcost {
namespace {

using test::mebibyte;
using testing::HasSubstr;
using testing::ThrowsMessage;

bool is_mapped(std::byte* page) { return msync(page, page_size(), MS_ASYNC) == 0; }

TEST(Mapping, RoundsUpAndUnmapsWithItsLastOwner) {
  std::byte* address = nullptr;
  {
    Mapping first(1);
    address = first.bytes().data();
    const Mapping second = std::move(first);
    EXPECT_EQ(second.bytes().size(), page_size());
    EXPECT_TRUE(is_mapped(address));
  }
  EXPECT_FALSE(is_mapped(address));
}

TEST(Mapping, AlignsAndKeepsNoExcess) {
  const Mapping mapping(3 * page_size(), {.alignment = 4 * mebibyte});
  EXPECT_EQ(detail::address_of(mapping.bytes().data()) % (4 * mebibyte), 0U);
  EXPECT_EQ(mapping.bytes().size(), 3 * page_size());
  EXPECT_FALSE(is_mapped(mapping.bytes().data() + (3 * page_size())));
}

TEST(Mapping, UnmapsFromTheFront) {
  Mapping mapping(2 * page_size());
  std::byte* first = mapping.bytes().data();
  EXPECT_THROW(mapping.unmap_front(1), std::invalid_argument);
  mapping.unmap_front(page_size());
  EXPECT_FALSE(is_mapped(first));
  EXPECT_TRUE(is_mapped(mapping.bytes().data()));
}

TEST(Mapping, FailuresNameTheirCause) {
  EXPECT_THROW(Mapping(0), std::invalid_argument);
  EXPECT_THROW(Mapping(1, {.alignment = 3}), std::invalid_argument);
  EXPECT_THROW(Mapping{std::numeric_limits<std::size_t>::max()}, std::bad_alloc);
  EXPECT_THAT([] { Mapping(std::size_t{1} << 62); },
              ThrowsMessage<std::system_error>(HasSubstr("mmap(4611686018427387904")));
}

TEST(Advice, LeavesPartPagesAlone) {
  const Mapping mapping(3 * page_size());
  std::ranges::fill(mapping.bytes(), std::byte{7});
  advise(mapping.bytes().subspan(1, (3 * page_size()) - 2), Advice::dont_need);
  EXPECT_EQ(std::ranges::count(mapping.bytes(), std::byte{7}), 2 * page_size());
  EXPECT_EQ(mapping.bytes()[page_size()], std::byte{0});
}

TEST(Advice, ARefusalIsUnavailableWhateverItsCode) {
  for (const int error : {ENOSYS, EPERM, EINVAL}) {
    test::with_refusals({test::refused_advice(MADV_FREE, error)}, [] {
      EXPECT_THAT([] { require(Advice::free); }, ThrowsMessage<Unavailable>(HasSubstr("MADV_FREE")));
      EXPECT_NO_THROW(require(Advice::dont_need));
    });
  }
}

TEST(Slices, CoverARangeOnceAndCutOnlyAtMultiples) {
  const Mapping mapping(mebibyte);
  std::mt19937 random(1);
  for (int i = 0; i < 500; ++i) {
    const auto range = mapping.bytes().subspan(random() % 1000, random() % 1000);
    const std::size_t stride = 1 + (random() % 300);
    const detail::Slices slices(range, stride);
    std::byte* next = range.data();
    for (std::size_t j = 0; j < slices.count(); ++j) {
      ASSERT_EQ(slices[j].data(), next);
      ASSERT_TRUE(j == 0 || detail::address_of(next) % stride == 0);
      ASSERT_THAT(slices[j].size(), testing::AllOf(testing::Gt(0U), testing::Le(stride)));
      next += slices[j].size();
    }
    ASSERT_EQ(next, range.data() + range.size());
  }
}

}  // namespace
}  // namespace vmcost
