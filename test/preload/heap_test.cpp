#include <dlfcn.h>
#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <new>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "kit/refusal.hpp"
#include "kit/residency.hpp"
#include "preload/fixture.hpp"
#include "vmcost/memory/allocator.hpp"

namespace vmcost::test {
namespace {

using preload::Hindrance;

constexpr std::size_t size = 40 * mebibyte;

bool all_are(const void* block, std::size_t length, unsigned char value) {
  const auto* bytes = static_cast<const unsigned char*>(block);
  return bytes[0] == value && std::memcmp(bytes, bytes + 1, length - 1) == 0;
}

void* posix_aligned(std::size_t alignment) {
  void* block = nullptr;
  return posix_memalign(&block, alignment, size) == 0 ? block : nullptr;
}

template <class Function>
Function* allocators(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

TEST_F(Preload, TakesALargeBlockFromEveryFormOfRelease) {
  if (!allocator_gives_back(size)) {
    GTEST_SKIP() << "this allocator keeps the block";
  }
  const std::map<std::string, std::function<void()>> forms{
      {"malloc", [] { std::free(std::malloc(size)); }},
      {"calloc", [] { std::free(std::calloc(size / 8, 8)); }},
      {"aligned_alloc", [] { std::free(std::aligned_alloc(4096, size)); }},
      {"memalign", [] { std::free(memalign(mebibyte, size)); }},
      {"posix_memalign", [] { std::free(posix_aligned(64)); }},
      {"valloc", [] { std::free(valloc(size)); }},
      {"grown", [] { std::free(std::realloc(std::malloc(1), size)); }},
      {"delete", [] { operator delete(operator new(size)); }},
  };
  for (const auto& [name, form] : forms) {
    const preload::Status before = status();
    form();
    preload::drain();
    EXPECT_GE(status().blocks, before.blocks + 1) << name;
    EXPECT_GE(status().bytes, before.bytes + size) << name;
  }
}

TEST_F(Deferred, ASmallRequestWorksNothingOff) {
  std::free(std::malloc(100));
  const Gate gate;
  ASSERT_EQ(free_new(), Hindrance::none);
  EXPECT_EQ(purged_in([] { std::free(std::malloc(100)); }), 0U);
}

TEST_F(Preload, LeavesSmallBlocksToTheAllocator) {
  const auto churn = [] {
    for (std::size_t small = 1; small < 50'000; small *= 3) {
      std::free(filled_block(small));
    }
  };
  // An allocator may trim a new mapping of its own at first.
  churn();
  const std::uint64_t before = status().blocks;
  churn();
  std::free(nullptr);
  EXPECT_EQ(status().blocks, before);
}

TEST_F(Preload, AFreedBlockGoesBackToTheKernelOnlyIfTheAllocatorSendsIt) {
  const bool gives_back = allocator_gives_back(size);
  std::byte* const block = filled_block(size);
  const std::span<const std::byte> where(block, size);
  ASSERT_GE(backed(where), size - mebibyte);
  std::free(block);
  preload::drain();
  // With huge pages, the allocator's own records may keep one at each end.
  EXPECT_EQ(backed(where) <= 4 * mebibyte, gives_back);
}

// A device may go on reading such memory through pages that were pinned before the `free`.
TEST_F(Preload, AHeapThatGlibcWasToldToKeepKeepsItsPages) {
  if (allocator_in_use().name != "glibc") {
    GTEST_SKIP() << "the options are glibc's";
  }
  in_threaded_child([] {
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    std::byte* const block = filled_block(size);
    const std::span<const std::byte> where(block, size);
    EXPECT_EQ(purged_in([&] { std::free(std::realloc(block, size / 4)); }), 0U);
    EXPECT_EQ(status().hindrance, Hindrance::kept_by_allocator);
    EXPECT_GE(backed(where), size - mebibyte);
  });
}

TEST_F(Deferred, TheCallerOfFreeLeavesTheWorkToTheThread) {
  std::byte* const block = filled_block(size);
  const Gate gate;
  std::free(block);
  EXPECT_EQ(status().hindrance, Hindrance::none);
  EXPECT_GE(status().pending_bytes, size - (4 * mebibyte));
  Gate::await_thread();
}

TEST_F(Deferred, AnAllocatorThatUnmapsOutsideFreeGetsNoThreadStartedInsideIt) {
  auto* const release = allocators<void(void*)>("mi_free");
  if (release == nullptr || !allocator_gives_back(size)) {
    GTEST_SKIP() << "it needs a mimalloc that unmaps";
  }
  in_threaded_child([&] {
    std::byte* const block = filled_block(size);
    const Gate gate;
    EXPECT_GE(purged_in([&] { release(block); }), size);
    EXPECT_EQ(status().hindrance, Hindrance::not_in_free);
    EXPECT_EQ(purging_thread(), 0);
  });
}

TEST_F(Deferred, AnArenaCanBeDestroyedWhileItsPagesArePending) {
  auto* const control = allocators<int(const char*, void*, std::size_t*, void*, std::size_t)>("mallctl");
  if (control == nullptr) {
    GTEST_SKIP() << "the arenas are jemalloc's";
  }
  unsigned arena = 0;
  std::size_t length = sizeof arena;
  ssize_t at_once = 0;
  ASSERT_EQ(control("arenas.create", &arena, &length, nullptr, 0), 0);
  const std::string name = "arena." + std::to_string(arena);
  ASSERT_EQ(control((name + ".dirty_decay_ms").c_str(), nullptr, nullptr, &at_once, sizeof at_once), 0);
  unsigned before = 0;
  ASSERT_EQ(control("thread.arena", &before, &length, &arena, sizeof arena), 0);
  void* const block = std::malloc(size);
  ASSERT_EQ(control("thread.arena", nullptr, nullptr, &before, sizeof before), 0);
  const Gate gate;
  std::free(std::memset(block, 1, size));
  EXPECT_GT(status().pending_bytes, 0U);
  EXPECT_EQ(control((name + ".destroy").c_str(), nullptr, nullptr, nullptr, 0), 0);
}

TEST_F(Deferred, ARequestFirstWorksOffAsMuchAsItAsksFor) {
  constexpr std::size_t asked = 12 * mebibyte;
  constexpr int anonymous = MAP_PRIVATE | MAP_ANONYMOUS;
  const auto map = [](std::size_t length, int protection) {
    return mmap(nullptr, length, protection, anonymous, -1, 0);
  };
  // NOLINTBEGIN(clang-analyzer-unix.Malloc): the child ends at once.
  const std::map<std::string, std::function<void*()>> requests{
      {"malloc", [] { return std::malloc(asked); }},
      {"calloc", [] { return std::calloc(asked, 1); }},
      {"realloc", [] { return std::realloc(nullptr, asked); }},
      {"aligned_alloc", [] { return std::aligned_alloc(64, asked); }},
      {"mmap", [&] { return map(asked, PROT_WRITE); }},
      {"mremap", [&] { return mremap(map(1, PROT_WRITE), 1, asked + 1, MREMAP_MAYMOVE); }},
      {"mprotect", [&] { return mprotect(map(asked, PROT_NONE), asked, PROT_WRITE), nullptr; }},
  };
  for (const auto& [name, request] : requests) {
    SCOPED_TRACE(name);
    in_threaded_child([&, &request = request] {
      const Gate gate;
      free_new(200 * mebibyte);
      EXPECT_EQ(purged_in([&] { map(size, PROT_NONE); }), 0U);
      const std::uint64_t purged = purged_in(request);
      EXPECT_GE(purged, asked);
      // An allocator may map more than it was asked for.
      EXPECT_LT(purged, 150 * mebibyte);
    });
  }
  // NOLINTEND(clang-analyzer-unix.Malloc)
}

TEST_F(Deferred, AThreadThatAskedBeforeItFreesAddsNothingToWhatWaits) {
  in_threaded_child([] {
    const std::array old{filled_block(size), filled_block(size), filled_block(size)};
    void* const next = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const Gate gate;
    std::free(old[0]);
    EXPECT_EQ(status().hindrance, Hindrance::none);
    const std::uint64_t pending = status().pending_bytes;
    EXPECT_GE(purged_in([&] { std::free(old[1]); }), size - mebibyte);
    EXPECT_EQ(status().hindrance, Hindrance::about_to_fill);
    EXPECT_EQ(status().pending_bytes, pending);
    std::memset(next, 1, size);
    std::free(old[2]);
    EXPECT_GT(status().pending_bytes, pending);
  });
}

TEST_F(Deferred, TwoThreadsThatFreeTogetherBothLeaveTheWork) {
  std::byte* const first = filled_block(size);
  std::byte* const second = filled_block(size);
  const Gate gate;
  std::free(first);
  std::thread([&] { std::free(second); }).join();
  EXPECT_GT(status().pending_bytes, size * 3 / 2);
}

TEST_F(Deferred, PendingMemoryStaysWithinTheLimitAndALargerBlockWaitsAlone) {
  void* const larger = std::malloc(300 * mebibyte);
  void* const other = filled_block(size);
  const Gate gate;
  std::free(larger);
  const std::uint64_t pending = status().pending_bytes;
  EXPECT_GT(pending, status().settings.limit_bytes);
  EXPECT_GE(purged_in([&] { std::free(other); }), size - mebibyte);
  EXPECT_EQ(status().hindrance, Hindrance::short_of_memory);
  EXPECT_EQ(status().pending_bytes, pending);
}

TEST_F(Preload, AGrowingBlockIsNoRelease) {
  // The next size class of an allocator is then megabytes larger.
  std::size_t length = (32 * mebibyte) + 1;
  void* block = std::malloc(length);
  const std::uint64_t before = status().blocks;
  for (int i = 0; i < 100; ++i) {
    block = std::realloc(block, length += 64);  // NOLINT(bugprone-suspicious-realloc-usage)
  }
  EXPECT_EQ(status().blocks, before);
  std::free(block);
}

TEST_F(Preload, FreeKeepsErrnoEvenIfThePurgeFails) {
  if (allocator_in_use().name != "glibc") {
    GTEST_SKIP() << "other allocators set errno themselves";
  }
  std::byte* const block = filled_block(size);
  ASSERT_EQ(mlock(block + (mebibyte / 2), 1), 0);
  errno = EDOM;
  std::free(block);
  EXPECT_EQ(errno, EDOM);
  preload::drain();
  munlockall();
}

TEST_F(Preload, NeighboursKeepEveryByteAndCallocGivesZeros) {
  // glibc then takes these blocks from its heap, where they share pages.
  std::free(std::malloc(2 * mebibyte));
  preload::drain();
  constexpr std::size_t odd = 300'008;
  std::vector<std::byte*> blocks(41);
  std::ranges::generate(blocks, [] { return filled_block(odd); });
  for (std::size_t i = 1; i < blocks.size(); i += 2) {
    std::free(blocks[i]);
  }
  preload::drain();
  for (std::size_t i = 0; i < blocks.size(); i += 2) {
    void* const zeros = std::calloc(odd, 1);
    EXPECT_TRUE(all_are(zeros, odd, 0));
    EXPECT_TRUE(all_are(blocks[i], odd, 1));
    std::free(zeros);
    std::free(blocks[i]);
  }
}

TEST_F(Preload, ReallocKeepsWhatStaysAndReleasesTheRest) {
  const bool is_glibc = allocator_in_use().name == "glibc";
  for (const std::size_t kept : {std::size_t{1}, mebibyte + 1, (size / 2) + 1}) {
    const std::uint64_t before = status().bytes;
    void* const block = std::realloc(filled_block(size), kept);
    EXPECT_GE(status().bytes - before, is_glibc ? size - kept : 0);
    preload::drain();
    EXPECT_TRUE(all_are(block, kept, 1)) << kept;
    std::free(block);
  }
}

TEST_F(Preload, ReallocToNothingAnswersAsTheAllocatorDoes) {
  const std::size_t least = allocator_in_use().name == "glibc" ? size : 0;
  // NOLINTBEGIN(clang-analyzer-optin.portability.UnixAPI): programs do it.
  void* const small = std::realloc(std::malloc(1), 0);
  const std::uint64_t before = status().bytes;
  void* const large = std::realloc(filled_block(size), 0);
  // NOLINTEND(clang-analyzer-optin.portability.UnixAPI)
  EXPECT_EQ(large == nullptr, small == nullptr);
  EXPECT_GE(status().bytes - before, least);
  std::free(small);
  std::free(large);
}

TEST_F(Preload, ARequestThatCanNeverBeMetFailsAsUsual) {
  const volatile std::size_t vast = std::size_t{1} << 60;
  std::byte* const block = filled_block(size);
  EXPECT_EQ(operator new(vast, std::nothrow), nullptr);
  EXPECT_EQ(std::calloc(vast, vast), nullptr);
  EXPECT_EQ(std::realloc(block, vast), nullptr);
  EXPECT_TRUE(all_are(block, size, 1));
  std::free(block);
}

}  // namespace
}  // namespace vmcost::test
