// The queue that the library and the preload share. Its owner here writes to plain memory, so that ThreadSanitizer
// sees any piece that two threads are given, and any job that is finished before its pieces are.
#include "memory/release_queue.hpp"

#include <algorithm>
#include <future>
#include <random>
#include <vector>

#include <gtest/gtest.h>

namespace vmcost::detail {
namespace {

class Queue : public testing::Test, public ReleaseQueue::Owner {
 public:
  static constexpr std::size_t piece = 64;
  static constexpr std::byte purged{1};
  static constexpr std::byte finished{2};

  ~Queue() override { queue.pause(); }

  bool push(std::size_t offset, std::size_t size, std::size_t limit = SIZE_MAX) {
    return queue.push({std::span(memory).subspan(offset, size)}, limit);
  }

  std::size_t count(std::byte state) const { return static_cast<std::size_t>(std::ranges::count(memory, state)); }

  std::size_t piece_bytes() const noexcept override { return piece; }

  void purge(const ReleaseQueue::Job& /*job*/, std::span<std::byte> bytes) noexcept override {
    advance(bytes, std::byte{0}, purged);
  }

  void finish(const ReleaseQueue::Job& job) noexcept override { advance(job.bytes, purged, finished); }

  GuestThread::Plan plan_thread() noexcept override {
    // No thread fits on such a stack.
    return {.name = "test", .stack = std::span(memory).first(can_start ? 0 : 1)};
  }

  static void advance(std::span<std::byte> bytes, std::byte from, std::byte to) {
    EXPECT_EQ(std::ranges::count(bytes, from), std::ssize(bytes));
    std::ranges::fill(bytes, to);
  }

  std::vector<std::byte> memory = std::vector<std::byte>(600'000);
  bool can_start = true;
  ReleaseQueue queue{*this};
};

TEST_F(Queue, ACallerWorksOffAsMuchAsItAsksFor) {
  ASSERT_TRUE(push(0, 10 * piece));
  queue.work_off(3 * piece);
  EXPECT_GE(count(purged), 3 * piece);
  EXPECT_LT(count(purged), 4 * piece);
  EXPECT_EQ(queue.pending_bytes(), 10 * piece);
  queue.work_off();
  EXPECT_EQ(count(finished), 10 * piece);
  EXPECT_EQ(queue.pending_bytes(), 0U);
}

TEST_F(Queue, RefusesAJobBeyondTheLimitWhenFullAndWhilePaused) {
  EXPECT_TRUE(push(0, 200, 100));
  EXPECT_FALSE(push(200, 1, 100));
  std::size_t end = 200;
  while (end < memory.size() && push(end, 1)) {
    ++end;
  }
  EXPECT_LT(end, memory.size());
  queue.pause();
  EXPECT_EQ(count(finished), end);
  EXPECT_FALSE(push(end, 1));
  queue.resume();
  EXPECT_TRUE(push(end, 1));
}

TEST_F(Queue, WithoutAThreadTheCallerDoesTheWork) {
  can_start = false;
  ASSERT_TRUE(push(0, 1000));
  EXPECT_FALSE(queue.wake());
  EXPECT_EQ(count(finished), 1000U);
}

TEST_F(Queue, EveryByteIsPurgedOnceWhileThreadsPushHelpWaitAndPause) {
  const auto use = [this](std::size_t begin, std::size_t end) {
    std::mt19937 random(begin);
    for (std::size_t size = 0; begin < end; begin += size) {
      size = std::min<std::size_t>(1 + (random() % 1000), end - begin);
      while (!push(begin, size, 8000)) {
        queue.wait();
      }
      queue.wake();
      if (const auto choice = random() % 16; choice == 0) {
        queue.pause();
        queue.resume();
      } else if (choice == 1) {
        queue.wait();
        EXPECT_EQ(memory[begin], finished);
      } else if (choice < 8) {
        queue.work_off(size);
      }
    }
  };
  std::array<std::future<void>, 4> threads;
  const std::size_t share = memory.size() / threads.size();
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::async(std::launch::async, use, i * share, (i + 1) * share);
  }
  std::ranges::for_each(threads, &std::future<void>::get);
  queue.wait();
  EXPECT_EQ(count(finished), memory.size());
}

}  // namespace
}  // namespace vmcost::detail
