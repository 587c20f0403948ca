// usage: planted SCENARIO [MiB [TIMES]]
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>
#include <string>
#include <thread>
#include <vector>

// NOLINTBEGIN(misc-use-internal-linkage): the compiler would clone and rename local functions, whose names are checked.
namespace planted {

std::size_t bytes = 0;
long times = 0;

template <class Block>
Block* kept(Block* block) {
  asm volatile("" : : "r"(block) : "memory");
  return block;
}

template <class Block>
Block* filled(Block* block, std::size_t size = bytes) {
  return static_cast<Block*>(kept(std::memset(kept(block), 1, size)));
}

void* mapped(std::size_t size) {
  return mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

[[gnu::noinline]] void drop_cache(void* block) {
  std::free(block);
  kept(&bytes);
}

/// Ends in a tail call, and so has no frame.
[[gnu::noinline]] void drop_last(void* block) { std::free(block); }

[[gnu::always_inline]] inline void drop_inlined(const char* block) { delete[] block; }

[[gnu::noinline]] void take_snapshot() {
  const pid_t child = fork();
  if (child == 0) {
    _exit(0);
  }
  waitpid(child, nullptr, 0);
}

/// Small blocks, freed from the bottom up, so that the last one lets glibc return the whole heap.
[[gnu::noinline]] void drop_nodes() {
  constexpr std::size_t node = 4000;
  static std::vector<void*> nodes(bytes / node);
  for (void*& block : nodes) {
    block = filled(std::malloc(node), node);
  }
  for (void* block : nodes) {
    std::free(block);
  }
}

/// A compiler may record less of the functions that it makes for a local type.
[[gnu::noinline]] void drop_rows() {
  struct Row {
    char letter = 1;
  };
  kept(std::vector<Row>(bytes).data());
  kept(&bytes);
}

[[gnu::noinline]] void pin_pool() {
  void* const pool = mapped(bytes);
  if (mlock(pool, bytes) != 0) {
    std::printf("may not lock\n");
  }
  syscall(SYS_munmap, pool, bytes);
}

void repeat(void (*step)()) {
  for (long i = 0; i < times; ++i) {
    step();
  }
}

/// Beside a thread that maps and unmaps, as a server's do, and so is held up by the same calls.
void threaded(void (*step)()) {
  std::atomic<bool> done = false;
  std::thread ticker([&] {
    prctl(PR_SET_NAME, "ticker");
    for (; !done; usleep(300)) {
      munmap(mapped(4096), 4096);
    }
  });
  repeat(step);
  done = true;
  ticker.join();
}

void free_one() { drop_cache(filled(std::malloc(bytes))); }

void fork_once() {
  [[maybe_unused]] static void* const heap = filled(std::malloc(bytes));
  take_snapshot();
}

void churn() {
  for (std::size_t i = 0; i < 1'000'000; ++i) {
    std::free(kept(std::malloc(16 + (i % 256))));
  }
}

void require(bool holds, const char* what) {
  if (!holds) {
    std::printf("failed: %s\n", what);
  }
}

void check_results() {
  void* const block = filled(std::malloc(bytes));
  errno = EDOM;
  drop_cache(block);
  require(errno == EDOM, "free keeps errno");
  require(munmap(reinterpret_cast<void*>(1), 1) == -1 && errno == EINVAL, "munmap fails");
  void* const target = mapped(4096);
  require(mremap(mapped(4096), 4096, 4096, MREMAP_MAYMOVE | MREMAP_FIXED, target) == target, "mremap moves");
  close_range(STDERR_FILENO + 1, UINT_MAX, 0);
  free_one();
  require(open("/dev/null", O_RDONLY) == STDERR_FILENO + 1 && fcntl(STDERR_FILENO + 2, F_GETFD) < 0, "no descriptor");
}

/// Signals the process group, then its leader, which is vmcost, and prints how many arrive. Real-time signals are never
/// merged.
void count_signals() {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGRTMIN);
  sigaddset(&awaited, SIGRTMIN + 1);
  sigprocmask(SIG_BLOCK, &awaited, nullptr);
  kill(0, SIGRTMIN);
  kill(getpgrp(), SIGRTMIN);
  kill(getpgrp(), SIGRTMIN + 1);
  int count = 0;
  while (sigwaitinfo(&awaited, nullptr) == SIGRTMIN) {
    ++count;
  }
  std::printf("%d\n", count);
}

void count_threads() {
  std::printf("%td\n", std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}));
}

void leave_main_first() {
  std::thread([main = pthread_self()] {
    pthread_join(main, nullptr);
    repeat(free_one);
    std::printf("flushed at exit\n");
  }).detach();
  pthread_exit(nullptr);
}

void in_forked_child() {
  if (fork() == 0) {
    threaded(free_one);
    _exit(0);
  }
  wait(nullptr);
}

/// As in a coroutine on a used stack, what stands for its return address leads nowhere.
[[gnu::noinline]] void free_in_coroutine() {
  auto* const slot = static_cast<void* volatile*>(__builtin_frame_address(0)) + 1;
  void* const real = *slot;
  *slot = reinterpret_cast<void*>(0x7770);
  free_one();
  *slot = real;
}

void die_after_free(int signal) {
  threaded(free_one);
  std::raise(signal);
}

const std::map<std::string, void (*)()> scenarios{
    {"free", [] { threaded(free_one); }},
    {"fork", [] { threaded(fork_once); }},
    {"idle", [] { threaded([] { usleep(300'000); }); }},
    {"small", [] { std::thread([] { repeat(churn); }).join(); }},
    {"tail", [] { threaded([] { drop_last(filled(std::malloc(bytes))), kept(&bytes); }); }},
    {"delete", [] { threaded([] { drop_inlined(filled(new char[bytes])), kept(&bytes); }); }},
    {"vector", [] { threaded(drop_rows); }},
    {"munmap", [] { threaded([] { munmap(filled(mapped(bytes)), bytes); }); }},
    {"realloc", [] { threaded([] { std::free(kept(std::realloc(filled(std::malloc(bytes)), 1))); }); }},
    {"madvise", [] { threaded([] { madvise(filled(mapped(bytes)), bytes, MADV_DONTNEED); }); }},
    {"mprotect", [] { threaded([] { mprotect(filled(mapped(bytes)), bytes, PROT_READ); }); }},
    {"mmap",
     [] {
       threaded([] { kept(mmap(nullptr, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0)); });
     }},
    {"malloc_trim", [] { threaded([] { mallopt(M_TRIM_THRESHOLD, INT_MAX), drop_nodes(), malloc_trim(0); }); }},
    {"mlock", [] { threaded(pin_pool); }},
    {"mlock2", [] { threaded([] { mlock2(mapped(bytes), bytes, 0); }); }},
    {"mlockall", [] { threaded([] { mapped(bytes), mlockall(MCL_CURRENT); }); }},
    {"munlockall", [] { threaded([] { syscall(SYS_mlock, mapped(bytes), bytes), munlockall(); }); }},
    {"munlock",
     [] {
       threaded([] {
         void* const pool = mapped(bytes);
         syscall(SYS_mlock, pool, bytes);
         munlock(pool, bytes);
       });
     }},
    {"alone_again", [] { std::thread([] {}).join(), usleep(50'000), repeat(free_one); }},
    {"shrink", [] { threaded(drop_nodes); }},
    {"raw", [] { threaded([] { syscall(SYS_munmap, filled(mapped(bytes)), bytes); }); }},
    {"alone", [] { repeat(free_one), count_threads(); }},
    {"results", [] { threaded(check_results); }},
    {"signals", count_signals},
    {"coroutine", [] { threaded(free_in_coroutine); }},
    {"leave", leave_main_first},
    {"daemon", [] { threaded(in_forked_child); }},
    {"overrun", [] { prctl(PR_SET_DUMPABLE, 0), std::free(filled(std::malloc(bytes + 10), bytes + 11)); }},
    {"kill", [] { die_after_free(SIGKILL); }},
    {"abort", [] { prctl(PR_SET_DUMPABLE, 0), die_after_free(SIGABRT); }},
};

}  // namespace planted
// NOLINTEND(misc-use-internal-linkage)

int main(int argc, char** argv) {
  // With huge pages these calls would be too quick to stall anybody.
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  planted::bytes = std::stoul(argc > 2 ? argv[2] : "512") << 20;
  planted::times = std::stol(argc > 3 ? argv[3] : "1");
  planted::scenarios.at(argc > 1 ? argv[1] : "")();
}
