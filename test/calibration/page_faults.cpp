// The subject of scripts/calibrate_ab.py: a plain Google Benchmark program that spends its time in page faults. Its
// builds differ only in how often they repeat the same step, so the true ratio between them is known.
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>

#include <benchmark/benchmark.h>

namespace {

void page_faults(benchmark::State& state) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t size = 64 * page;
  for ([[maybe_unused]] auto iteration : state) {
    for (int step = 0; step < STEPS; ++step) {
      void* block = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (block == MAP_FAILED) {
        state.SkipWithError("mmap failed");
        return;
      }
      for (std::size_t offset = 0; offset < size; offset += page) {
        static_cast<volatile char*>(block)[offset] = 1;
      }
      munmap(block, size);
    }
  }
}

}  // namespace

BENCHMARK(page_faults);
BENCHMARK_MAIN();
