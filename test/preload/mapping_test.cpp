#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <set>
#include <string>
#include <utility>

#include "kit/refusal.hpp"
#include "kit/residency.hpp"
#include "kit/scratch_dir.hpp"
#include "preload/fixture.hpp"

namespace vmcost::test {
namespace {

constexpr std::size_t size = 40 * mebibyte;
constexpr int read_write = PROT_READ | PROT_WRITE;
constexpr int anonymous = MAP_PRIVATE | MAP_ANONYMOUS;

/// Maps the range if all of it is free, and fills it.
bool claim(std::byte* address, std::size_t length, int value) {
  return mmap(address, length, read_write, anonymous | MAP_FIXED_NOREPLACE, -1, 0) == address &&
         std::memset(address, value, length) == address;
}

bool holds(const std::byte* address, std::size_t length, int value) {
  return address[0] == static_cast<std::byte>(value) && std::memcmp(address, address + 1, length - 1) == 0;
}

std::set<std::byte*> mapping_starts() {
  std::set<std::byte*> starts;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    // In a child, the heap becomes a new mapping when it grows.
    if (!line.ends_with("[heap]")) {
      starts.insert(reinterpret_cast<std::byte*>(std::stoull(line, nullptr, 16)));
    }
  }
  return starts;
}

TEST_F(Preload, UnmappedRangesAreFreeAtOnceAndWhatFillsThemIsSafe) {
  // In a new process, so that the thread and its stack are made meanwhile.
  in_threaded_child([] {
    std::byte* const first = filled_mapping(size);
    std::byte* const second = filled_mapping(size);
    std::byte* const block = filled_block(size);
    {
      const Gate gate;
      ASSERT_EQ(munmap(first, size), 0);
      ASSERT_EQ(munmap(second, size - 1), 0);
      std::free(block);
      ASSERT_TRUE(claim(first, size, 2));
      ASSERT_TRUE(claim(second, size, 3));
    }
    preload::drain();
    EXPECT_TRUE(holds(first, size, 2));
    EXPECT_TRUE(holds(second, size, 3));
  });
}

TEST_F(Preload, TheCallerOfMunmapPurgesFirstAndKeepsErrno) {
  std::byte* const mapping = filled_mapping(size);
  errno = EDOM;
  EXPECT_EQ(purged_in([&] { ASSERT_EQ(munmap(mapping, size), 0); }), size);
  EXPECT_EQ(errno, EDOM);
}

TEST_F(Preload, AMostlyEmptyReservationTakesFewCallsWhateverItsSize) {
  constexpr std::size_t vast = std::size_t{256} << 30;
  void* const reserved = mmap(nullptr, vast, PROT_NONE, anonymous | MAP_NORESERVE, -1, 0);
  if (reserved == MAP_FAILED) {
    GTEST_SKIP() << "there is no room for the reservation";
  }
  ASSERT_EQ(mprotect(reserved, 4 * mebibyte, read_write), 0);
  std::memset(reserved, 1, 4 * mebibyte);
  const std::uint64_t before = purged_here().calls;
  ASSERT_EQ(munmap(reserved, vast), 0);
  // About ten, and as many again whenever the thread is preempted. Fixed steps would take over 100,000.
  EXPECT_LT(purged_here().calls - before, 5000U);
  EXPECT_EQ(status().pending_bytes, 0U);
}

// The range can be filled again without a call, so its old pages would add to the peak.
TEST_F(Preload, AProgramsOwnPurgeIsDoneWhenItReturns) {
  std::byte* const mapping = filled_mapping(size);
  const Gate gate;
  ASSERT_EQ(madvise(mapping, size, MADV_DONTNEED), 0);
  EXPECT_EQ(status().pending_bytes, 0U);
  EXPECT_TRUE(holds(mapping, size, 0));
  munmap(mapping, size);
}

TEST_F(Preload, APartialUnmapLeavesBothEnds) {
  std::byte* const mapping = filled_mapping(size);
  const std::size_t edge = 3 * page_size();
  ASSERT_EQ(munmap(mapping + edge, size - (2 * edge)), 0);
  preload::drain();
  EXPECT_TRUE(holds(mapping, edge, 1));
  EXPECT_TRUE(holds(mapping + size - edge, edge, 1));
  EXPECT_TRUE(claim(mapping + edge, size - (2 * edge), 2));
  munmap(mapping, size);
}

TEST_F(Preload, SeveralMappingsAndHolesGoInOneCall) {
  for (const bool with_hole : {false, true}) {
    std::byte* const mapping = filled_mapping(size);
    ASSERT_EQ(with_hole ? munmap(mapping + mebibyte, 1) : mprotect(mapping + mebibyte, 1, PROT_NONE), 0);
    ASSERT_EQ(munmap(mapping, size), 0);
    ASSERT_TRUE(claim(mapping, size, 2));
    preload::drain();
    EXPECT_TRUE(holds(mapping, size, 2));
    munmap(mapping, size);
  }
}

TEST_F(Preload, ABadMunmapFailsAsTheKernelSaysAndHarmsNothing) {
  std::byte* const mapping = filled_mapping(size);
  for (const auto& [address, length] : {std::pair(mapping + 1, size / 2), std::pair(mapping, std::size_t{0}),
                                        std::pair(mapping, SIZE_MAX), std::pair(mapping, SIZE_MAX / 2)}) {
    ASSERT_EQ(syscall(SYS_munmap, address, length), -1);
    const int expected = std::exchange(errno, 0);
    EXPECT_EQ(munmap(address, length), -1);
    EXPECT_EQ(errno, expected);
  }
  preload::drain();
  EXPECT_TRUE(holds(mapping, size, 1));
  munmap(mapping, size);
}

TEST_F(Preload, WhatWasWrittenToAFileStaysAndTheFileIsLetGo) {
  constexpr std::size_t length = 4 * mebibyte;
  const ScratchDir folder;
  const int on_disk = open((folder / "data").c_str(), O_RDWR | O_CREAT, 0600);
  const int in_memory = memfd_create("data", MFD_ALLOW_SEALING);
  const Gate gate;
  for (const int file : {on_disk, in_memory}) {
    ASSERT_EQ(ftruncate(file, length), 0);
    void* const mapping = std::memset(mmap(nullptr, length, read_write, MAP_SHARED, file, 0), 'x', length);
    EXPECT_GE(purged_in([&] { ASSERT_EQ(munmap(mapping, length), 0); }), length);
    std::string contents(length, ' ');
    ASSERT_EQ(pread(file, contents.data(), length, 0), static_cast<ssize_t>(length));
    EXPECT_EQ(contents.find_first_not_of('x'), std::string::npos);
  }
  // The kernel refuses this while a writable mapping exists.
  EXPECT_EQ(fcntl(in_memory, F_ADD_SEALS, F_SEAL_WRITE), 0);
  close(on_disk);
  close(in_memory);
}

TEST_F(Preload, SharedMemoryStaysForTheOtherProcess) {
  auto* const shared = static_cast<std::byte*>(mmap(nullptr, size, read_write, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  in_child([&] {
    ASSERT_EQ(munmap(std::memset(shared, 7, size), size), 0);
    preload::drain();
  });
  EXPECT_TRUE(holds(shared, size, 7));
  munmap(shared, size);
}

TEST_F(Preload, LockedMemoryIsUnmapped) {
  std::byte* const mapping = filled_mapping(mebibyte);
  ASSERT_EQ(mlock(mapping + (mebibyte / 2), 1), 0);
  ASSERT_EQ(munmap(mapping, mebibyte), 0);
  EXPECT_TRUE(claim(mapping, mebibyte, 2));
  munmap(mapping, mebibyte);
}

TEST_F(Deferred, AProgramThatWantsTheAddressesOfPendingMemoryGetsThem) {
  in_threaded_child([] {
    std::byte* const mapping = filled_mapping(size);
    std::byte* const block = filled_block(size);
    const std::set<std::byte*> before = mapping_starts();
    std::set<std::byte*> added;
    {
      const Gate gate;
      // Unlike a whole block of glibc's, the end of one waits elsewhere.
      std::free(std::realloc(block, 1));
      added = mapping_starts();
    }
    // The library's stack and the pending pages are far from all else.
    std::erase_if(added, [&](std::byte* start) { return before.contains(start) || mapping - start < 1L << 34; });
    ASSERT_GE(added.size(), 2U);
    for (std::byte* const start : added) {
      EXPECT_TRUE(claim(start, page_size(), 2));
    }
    std::free(filled_block(size));
    preload::drain();
    for (std::byte* const start : added) {
      EXPECT_TRUE(holds(start, page_size(), 2));
    }
  });
}

}  // namespace
}  // namespace vmcost::test
