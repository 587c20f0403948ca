// Memory that the user made, handed to a resource.
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstring>

#include <gmock/gmock.h>

#include "kit/residency.hpp"
#include "kit/scratch_dir.hpp"
#include "memory/kernel_spy.hpp"
#include "os/file.hpp"
#include "vmcost/memory/resource.hpp"

namespace vmcost {
namespace {

using test::Call;
using test::mebibyte;

class Handover : public testing::TestWithParam<Strategy> {
 protected:
  static std::byte* map(int flags, int file = -1) {
    void* address = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, file, 0);
    EXPECT_NE(address, MAP_FAILED);
    return static_cast<std::byte*>(std::memset(address, 'x', size));
  }

  std::size_t bytes_in(int what) {
    memory.drain();
    std::size_t bytes = 0;
    for (const Call& call : spy.calls()) {
      bytes += call.what == what ? call.bytes.size() : 0;
    }
    return bytes;
  }

  static constexpr std::size_t size = 4 * mebibyte;
  test::KernelSpy spy;
  MemoryResource memory{{.strategy = GetParam()}};
};

TEST_P(Handover, AHeapBlockIsPurgedInsideItsOwnPagesAndNotKept) {
  auto* const block = static_cast<std::byte*>(std::malloc(40 * mebibyte));
  const std::span<std::byte> pages = whole_pages({block, malloc_usable_size(block)});
  memory.release_heap_block(block);
  EXPECT_EQ(bytes_in(MADV_DONTNEED), pages.size());
  EXPECT_EQ(spy.calls().front().bytes.data(), pages.data());
  EXPECT_EQ(memory.held_bytes(), 0U);
  memory.release_heap_block(nullptr);
}

TEST_P(Handover, PartOfAMappingGoesAndItsNeighboursStay) {
  std::byte* const address = map(MAP_PRIVATE | MAP_ANONYMOUS);
  memory.release_mapping(address + mebibyte, 2 * mebibyte);
  EXPECT_EQ(bytes_in(MADV_DONTNEED), 2 * mebibyte);
  EXPECT_EQ(bytes_in(test::unmap_call), 2 * mebibyte);
  EXPECT_EQ(address[mebibyte - 1], std::byte{'x'});
  EXPECT_EQ(address[3 * mebibyte], std::byte{'x'});
  munmap(address, mebibyte);
  munmap(address + (3 * mebibyte), mebibyte);
}

TEST_P(Handover, WhatWasWrittenToASharedFileStays) {
  const test::ScratchDir folder;
  const detail::File file(open(folder.write("data", std::string(size, '-')).c_str(), O_RDWR | O_CLOEXEC));
  memory.release_mapping(map(MAP_SHARED, file.descriptor()), size);
  EXPECT_EQ(bytes_in(MADV_DONTNEED), size);
  EXPECT_EQ(bytes_in(test::unmap_call), size);
  EXPECT_TRUE(folder.read("data") == std::string(size, 'x'));
}

TEST_P(Handover, LockedPagesAreReleasedWithoutComplaint) {
  std::byte* const address = map(MAP_PRIVATE | MAP_ANONYMOUS);
  // The sanitizers replace the C library's mlock with nothing.
  if (syscall(SYS_mlock, address, page_size()) != 0) {
    GTEST_SKIP() << "no page may be locked";
  }
  memory.release_mapping(address, size);
  EXPECT_EQ(bytes_in(test::unmap_call), size);
}

TEST_P(Handover, HugetlbPagesAreReleased) {
  // With none reserved the pages cannot be touched, but the mapping has all the same rules.
  constexpr std::size_t gibibyte = 1024 * mebibyte;
  void* const address = mmap(nullptr, gibibyte, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB | MAP_NORESERVE | (30 << MAP_HUGE_SHIFT), -1, 0);
  if (address == MAP_FAILED) {
    GTEST_SKIP() << "this kernel has no hugetlb pages of 1 GiB";
  }
  memory.release_mapping(address, gibibyte);
  EXPECT_EQ(bytes_in(test::unmap_call), gibibyte);
}

TEST_P(Handover, WhatIsNoMappingIsRefusedUntouched) {
  std::byte* const address = map(MAP_PRIVATE | MAP_ANONYMOUS);
  munmap(address + mebibyte, page_size());
  spy.forget();
  EXPECT_THROW(memory.release_mapping(address + 16, page_size()), std::invalid_argument);
  EXPECT_THROW(memory.release_mapping(address, 0), std::invalid_argument);
  EXPECT_THROW(memory.release_mapping(address, size), std::invalid_argument);
  EXPECT_THROW(memory.release_mapping(address, ~std::size_t{0}), std::invalid_argument);
  memory.drain();
  EXPECT_THAT(spy.calls(), testing::IsEmpty());
  munmap(address, size);
}

INSTANTIATE_TEST_SUITE_P(Strategy, Handover,
                         testing::Values(Strategy::purge_first, Strategy::deferred, Strategy::lazy, Strategy::pool),
                         [](const auto& info) { return std::string(name_of(info.param)); });

TEST(SlicedUnmap, RefusesAHeapBlockAndLeavesItWithItsOwner) {
  MemoryResource memory({.source = Source::mmap, .strategy = Strategy::sliced_unmap});
  const std::unique_ptr<void, void (*)(void*)> block(std::malloc(mebibyte), std::free);
  EXPECT_THROW(memory.release_heap_block(block.get()), std::invalid_argument);
}

}  // namespace
}  // namespace vmcost
