#include "preload/fixture.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <future>
#include <string>
#include <thread>

#include "kit/refusal.hpp"
#include "memory/allocators/kind.hpp"
#include "preload/release/room.hpp"

namespace vmcost::test {
namespace {

std::byte* filled(void* memory, std::size_t size) { return static_cast<std::byte*>(std::memset(memory, 1, size)); }

void start_idle_thread() {
  std::promise<void> started;
  std::future<void> is_idle = started.get_future();
  std::thread([started = std::move(started)]() mutable {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    started.set_value();
    while (true) {
      pause();
    }
  }).detach();
  is_idle.wait();
}

}  // namespace

std::uint64_t purged_in(const std::function<void()>& action) {
  const std::uint64_t before = purged_here().bytes;
  action();
  return purged_here().bytes - before;
}

int purging_thread() {
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    if (std::string name; std::ifstream(task.path() / "comm") >> name && name == "vmcost-purge") {
      return std::stoi(task.path().filename());
    }
  }
  return 0;
}

std::byte* filled_block(std::size_t size) { return filled(std::malloc(size), size); }

std::byte* filled_mapping(std::size_t size) {
  return filled(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), size);
}

bool allocator_gives_back(std::size_t size) {
  auto* const block = static_cast<std::byte*>(std::malloc(size));
  const bool gives_back = detail::find_allocator().gives_back({block, size});
  std::free(block);
  preload::drain();
  return gives_back;
}

preload::Hindrance free_new(std::size_t size) {
  std::free(std::malloc(size));
  return status().hindrance;
}

void in_threaded_child(const std::function<void()>& body) {
  in_child([&] {
    start_idle_thread();
    body();
  });
}

void Preload::SetUp() {
  ASSERT_TRUE(status().handles_heap) << "Run these tests through ctest, which puts the preload in force.";
  static std::once_flag once;
  std::call_once(once, start_idle_thread);
  preload::drain();
}

void Deferred::SetUp() {
  Preload::SetUp();
  if (status().settings.strategy != Strategy::deferred) {
    GTEST_SKIP() << "purge_first has no queue and no thread";
  }
  if (!allocator_gives_back(std::size_t{40} << 20)) {
    GTEST_SKIP() << "this allocator keeps a large block";
  }
  if (preload::Room::survey().are_mappings_limited()) {
    GTEST_SKIP() << "nothing waits under a limit on addresses";
  }
}

}  // namespace vmcost::test
