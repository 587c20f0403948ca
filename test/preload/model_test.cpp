// Random requests and releases, checked against a record of what each live piece of memory must hold.
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <random>
#include <thread>
#include <vector>

#include "kit/residency.hpp"
#include "os/system_files.hpp"
#include "preload/fixture.hpp"

namespace vmcost::test {
namespace {

class Model {
 public:
  Model(std::uint32_t seed, bool is_alone) : random_(seed), is_alone_(is_alone) {}
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  ~Model() { std::ranges::for_each(pieces_, release); }

  void run(int steps, bool may_fork = true) {
    for (int step = 0; step < steps && !testing::Test::HasFailure(); ++step) {
      Piece& piece = pieces_[pick(pieces_.size())];
      if (may_fork && pick(150) == 0) {
        in_threaded_child([this] { run(20, false); });
      } else if (piece.data == nullptr) {
        request(piece);
      } else {
        change(piece);
      }
    }
    for (const Piece& piece : pieces_) {
      check(piece, piece.size, piece.value);
    }
  }

 private:
  enum class Kind { block, object, mapping };

  struct Piece {
    std::byte* data = nullptr;
    std::size_t size = 0;
    Kind kind = Kind::block;
    std::byte value{};
  };

  std::size_t pick(std::size_t count) { return random_() % count; }

  /// From a few bytes to 4 MiB, on both sides of what counts as large.
  std::size_t any_size() { return 1 + pick(pick(4) == 0 ? 5000 : std::size_t{256} << (10 + pick(5))); }

  static std::size_t whole_pages(std::size_t size) { return (size + page_size() - 1) / page_size() * page_size(); }

  static std::byte* map(void* address, std::size_t size, int flags) {
    return static_cast<std::byte*>(mmap(address, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0));
  }

  static void check(const Piece& piece, std::size_t size, std::byte value) {
    ASSERT_TRUE(size == 0 || (piece.data[0] == value && std::memcmp(piece.data, piece.data + 1, size - 1) == 0));
  }

  void fill(Piece& piece) {
    piece.value = static_cast<std::byte>(1 + pick(255));
    std::memset(piece.data, static_cast<int>(piece.value), piece.size);
  }

  void request(Piece& piece) {
    piece = {.size = any_size(), .kind = static_cast<Kind>(pick(3))};
    if (piece.kind == Kind::mapping) {
      piece.size = whole_pages(piece.size);
      piece.data = map(nullptr, piece.size, MAP_PRIVATE);
    } else if (piece.kind == Kind::object) {
      piece.data = static_cast<std::byte*>(operator new(piece.size));
    } else if (pick(2) == 0) {
      piece.data = static_cast<std::byte*>(std::calloc(piece.size, 1));
      check(piece, piece.size, std::byte{0});
    } else {
      piece.data = static_cast<std::byte*>(std::aligned_alloc(64, piece.size = (piece.size + 63) / 64 * 64));
    }
    fill(piece);
  }

  void change(Piece& piece) {
    check(piece, piece.size, piece.value);
    if (piece.kind == Kind::object || pick(2) == 0) {
      release(piece);
    } else if (piece.kind == Kind::block) {
      const std::size_t size = any_size();
      void* const moved = std::realloc(piece.data, size);
      ASSERT_NE(moved, nullptr);
      piece.data = static_cast<std::byte*>(moved);
      check(piece, std::min(size, piece.size), piece.value);
      piece.size = size;
      fill(piece);
    } else {
      cut(piece);
    }
  }

  /// Unmaps some leading pages. If no other thread can have taken them, it may map them again.
  void cut(Piece& piece) {
    const std::size_t length = whole_pages(1 + pick(piece.size));
    ASSERT_EQ(munmap(piece.data, length), 0);
    if (is_alone_ && pick(2) == 0) {
      ASSERT_EQ(map(piece.data, length, MAP_PRIVATE | MAP_FIXED_NOREPLACE), piece.data);
      check(piece, length, std::byte{0});
      fill(piece);
    } else {
      piece.size -= length;
      piece.data = piece.size != 0 ? piece.data + length : nullptr;
    }
  }

  static void release(Piece& piece) {
    if (piece.kind == Kind::block) {
      std::free(piece.data);
    } else if (piece.kind == Kind::object) {
      operator delete(piece.data, piece.size);
    } else if (piece.data != nullptr) {
      EXPECT_EQ(munmap(piece.data, piece.size), 0);
    }
    piece = {};
  }

  std::mt19937 random_;
  bool is_alone_;
  std::array<Piece, 16> pieces_{};
};

void run_on_three_threads(std::uint32_t seed) {
  SCOPED_TRACE(seed);
  std::vector<std::jthread> threads;
  threads.reserve(3);
  for (std::uint32_t i = 0; i < 3; ++i) {
    threads.emplace_back([=] { Model((seed * 3) + i, false).run(200); });
  }
}

std::uint64_t status_figure(const char* key) {
  return detail::keyed_number(detail::SystemFiles().text("/proc/self/status").value_or(""), key).value_or(0);
}

TEST_F(Preload, RandomStepsKeepEveryLiveByte) {
  const std::uint64_t before = status().blocks;
  Model(1, true).run(600);
  EXPECT_GT(status().blocks - before, 30U);
}

/// VMCOST_SOAK_SECONDS makes it run for that long.
TEST_F(Preload, SoakOnSeveralThreadsLeavesNothingBehind) {
  const char* const asked = std::getenv("VMCOST_SOAK_SECONDS");
  const auto end =
      std::chrono::steady_clock::now() + std::chrono::seconds(detail::to_number(asked ? asked : "").value_or(0));
  const std::uint64_t resident = status_figure("VmRSS");
  std::uint32_t seed = 0;
  do {
    run_on_three_threads(++seed);
    preload::drain();
    ASSERT_EQ(status().pending_bytes, 0U);
    // One round releases some hundreds of MiB. The allowance is for what an allocator keeps.
    ASSERT_LT(status_figure("VmRSS"), resident + (192 * mebibyte)) << "round " << seed;
  } while (std::chrono::steady_clock::now() < end && !HasFailure());
  std::printf("%u rounds, %lu large blocks\n", seed, status().blocks);
}

}  // namespace
}  // namespace vmcost::test
