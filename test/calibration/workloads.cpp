// The compiled programs of scripts/measure_preload.py. Each prints a result, or a line `figure: NANOSECONDS`.
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "vmcost/memory/resource.hpp"
#include "vmcost/os/affinity.hpp"

namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

void start_idle_thread() { std::thread(pause).detach(); }

void on_threads(std::size_t count, const std::function<void(std::size_t)>& body) {
  std::vector<std::jthread> others;
  for (std::size_t i = 1; i < count; ++i) {
    others.emplace_back(body, i);
  }
  body(0);
}

/// In nanoseconds of this thread's CPU time, so that the purging thread's turns on the same CPU do not count.
template <class Step>
double time_of_one(std::size_t times, Step step) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (static_cast<double>(time.tv_sec) * 1e9) + static_cast<double>(time.tv_nsec);
  };
  const double begin = now();
  for (std::size_t i = 0; i < times; ++i) {
    step(i);
  }
  return (now() - begin) / static_cast<double>(times);
}

void print_median(const std::function<double()>& take) {
  std::array<double, 15> figures{};
  std::ranges::generate(figures, take);
  std::ranges::sort(figures);
  std::printf("figure: %f\n", figures[figures.size() / 2]);
}

char* map(std::size_t size, int protection = PROT_READ | PROT_WRITE) {
  return static_cast<char*>(mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

/// One block is live at a time, and all threads fill it.
void fill(std::size_t threads) {
  constexpr std::size_t size = 512 * mebibyte;
  for (int round = 0; round < 3; ++round) {
    auto* const block = static_cast<char*>(std::malloc(size));
    on_threads(threads, [&](std::size_t i) { std::memset(block + (size / threads * i), round, size / threads); });
    std::printf("%d\n", block[size / 2]);
    std::free(block);
  }
}

/// As the workers of a server do.
void block_a_handled_signal() {
  std::signal(SIGTERM, _exit);
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

using Owned = std::unique_ptr<char, std::function<void(char*)>>;

Owned get_block(std::size_t size, const std::string& way) {
  if (way == "mmap") {
    return {map(size), [size](char* block) { munmap(block, size); }};
  }
  if (way == "new") {
    return {static_cast<char*>(operator new(size)), [](char* block) { operator delete(block); }};
  }
  return {static_cast<char*>(std::malloc(size)), std::free};
}

/// Each thread gets, fills, checks and releases blocks of its own.
void churn(std::size_t threads, const std::string& way) {
  constexpr std::size_t size = 64 * mebibyte;
  const std::vector<int> cpus = vmcost::allowed_cpus();
  const std::map<std::string, std::function<void(std::size_t)>> preparations{
      {"pinned", [&](std::size_t i) { vmcost::pin_this_thread({&cpus[i % cpus.size()], 1}); }},
      {"niced", [](std::size_t i) { setpriority(PRIO_PROCESS, 0, i == 1 ? 19 : 0); }},
      {"mmap", [](std::size_t /*i*/) { block_a_handled_signal(); }},
  };
  std::atomic<std::size_t> sum = 0;
  on_threads(threads, [&](std::size_t i) {
    if (preparations.contains(way)) {
      preparations.at(way)(i);
    }
    for (std::size_t round = 0; round < std::max<std::size_t>(24 / threads, 2); ++round) {
      const Owned block = get_block(size, way);
      std::memset(block.get(), static_cast<int>(i + round), size);
      for (std::size_t at = 0; at < size; at += mebibyte) {
        sum += static_cast<std::size_t>(block.get()[at]);
      }
    }
  });
  std::printf("%zu\n", sum.load());
}

/// glibc's streams take a lock for each character once the process has had a second thread.
void one_thread() {
  std::free(std::memset(std::malloc(64 * mebibyte), 1, 64 * mebibyte));
  FILE* const sink = std::fopen("/dev/null", "w");
  print_median([&] { return time_of_one(1'000'000, [&](std::size_t /*i*/) { std::putc('x', sink); }); });
}

void reservation() {
  constexpr std::size_t size = std::size_t{1} << 40;
  start_idle_thread();
  print_median([] {
    char* const reserved = map(size, PROT_NONE);
    mprotect(reserved, 1, PROT_WRITE);
    *reserved = 1;
    return time_of_one(1, [&](std::size_t /*i*/) { munmap(reserved, size); });
  });
}

void small_blocks(std::size_t pending) {
  start_idle_thread();
  std::array<void*, 64> blocks{};
  print_median([&] {
    std::free(std::memset(std::malloc(pending + 1), 1, pending));
    return time_of_one(100'000, [&](std::size_t i) {
      void*& block = blocks[i % blocks.size()];
      std::free(block);
      block = std::malloc(16 + (i % 16 * 16));
    });
  });
}

/// Allocates, fills and frees, with `new` and `delete` or with a default MemoryResource.
void cycle(std::size_t size, bool by_resource) {
  start_idle_thread();
  vmcost::MemoryResource resource;
  const std::size_t times = std::clamp<std::size_t>(64 * mebibyte / size, 1, 100'000);
  const auto by_new = [&](std::size_t /*i*/) { operator delete(std::memset(operator new(size), 1, size)); };
  const auto by_library = [&](std::size_t /*i*/) {
    resource.deallocate(std::memset(resource.allocate(size), 1, size), size);
  };
  print_median([&] { return by_resource ? time_of_one(times, by_library) : time_of_one(times, by_new); });
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> words(argv + 1, argv + argc);
  words.resize(3, "0");
  const std::size_t number = std::strtoul(words[1].c_str(), nullptr, 10);
  const std::map<std::string, std::function<void()>> workloads{
      {"fill", [&] { fill(number); }},
      {"churn", [&] { churn(number, words[2]); }},
      {"one_thread", one_thread},
      {"reservation", reservation},
      {"small", [&] { small_blocks(number * mebibyte); }},
      {"cycle", [&] { cycle(number, words[2] == "resource"); }},
  };
  if (!workloads.contains(words[0])) {
    std::fputs("This program is run by scripts/measure_preload.py.\n", stderr);
    return 2;
  }
  workloads.at(words[0])();
}
