// Threads pass stamped buffers to one another through every strategy, with drains, trims and resources that come and
// go. VMCOST_SOAK_SECONDS makes it a long run.
#include <algorithm>
#include <cstdlib>
#include <future>
#include <random>

#include <gtest/gtest.h>

#include "kit/refusal.hpp"
#include "kit/residency.hpp"
#include "os/system_files.hpp"
#include "vmcost/memory/resource.hpp"

namespace vmcost {
namespace {

using test::mebibyte;

constexpr std::size_t limit = 2 * mebibyte;

void churn(MemoryResource& memory, std::mutex& mutex, std::array<Buffer, 8>& shelf, std::uint32_t seed) {
  std::mt19937 random(seed);
  for (int i = 0; i < 100; ++i) {
    Buffer buffer = memory.acquire(1 + (random() % (mebibyte / 2)));
    // A block that is purged or handed out while it is still in use loses its stamp.
    const auto stamp = [&] { return static_cast<std::byte>((buffer.size() % 255) + 1); };
    buffer.bytes()[buffer.size() / 2] = stamp();
    {
      const std::lock_guard lock(mutex);
      std::swap(buffer, shelf[random() % shelf.size()]);
    }
    ASSERT_TRUE(buffer.size() == 0 || buffer.bytes()[buffer.size() / 2] == stamp());
    ASSERT_LE(memory.held_bytes(), limit);
    if (random() % 32 == 0) {
      random() % 2 == 0 ? memory.drain() : memory.trim();
    }
  }
}

void round_of_every_strategy(std::uint32_t seed) {
  for (const Named<Strategy>& strategy : names(Strategy{})) {
    const bool heap = seed % 2 == 0 && strategy.value != Strategy::sliced_unmap;
    std::array<Buffer, 8> shelf;
    std::mutex mutex;
    MemoryResource memory(
        {.source = heap ? Source::heap : Source::mmap, .strategy = strategy.value, .limit_bytes = limit});
    std::array<std::future<void>, 3> threads;
    for (std::future<void>& thread : threads) {
      thread = std::async(std::launch::async, churn, std::ref(memory), std::ref(mutex), std::ref(shelf), seed += 2);
    }
    std::ranges::for_each(threads, &std::future<void>::get);
  }
}

std::uint64_t resident() { return detail::process_residency().value_or(detail::Residency{}).anonymous; }

TEST(Soak, MemoryStaysFlat) {
  const char* asked = std::getenv("VMCOST_SOAK_SECONDS");
  const std::chrono::seconds length(detail::to_number(asked != nullptr ? asked : "").value_or(0));
  const auto start = std::chrono::steady_clock::now();
  std::uint32_t seed = 0;
  const auto peak_until = [&](std::chrono::steady_clock::time_point end) {
    std::uint64_t peak = 0;
    for (int rounds = 0; rounds < 4 || std::chrono::steady_clock::now() < end; ++rounds) {
      round_of_every_strategy(seed++);
      peak = std::max(peak, resident());
    }
    return peak;
  };
  const std::uint64_t first_half = peak_until(start + (length / 2));
  const std::uint64_t second_half = peak_until(start + length);
  std::cout << seed << " rounds; peak resident " << first_half / mebibyte << " MiB in the first half, "
            << second_half / mebibyte << " MiB in the second\n";
  if (!test::can_refuse()) {
    GTEST_SKIP() << "under an emulator, resident memory is mostly the emulator's own";
  }
  // Leaking one page a buffer would add 28 MiB in four rounds.
  EXPECT_LE(second_half, first_half + std::max<std::uint64_t>(16 * mebibyte, first_half / 8));
}

}  // namespace
}  // namespace vmcost
