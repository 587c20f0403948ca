// Releases large blocks at the awkward moments of a process's life. The argument says how it ends.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "preload/release/control.hpp"

namespace {

constexpr std::size_t size = std::size_t{40} << 20;

void churn(const char* moment) {
  std::free(std::memset(std::malloc(size), 1, size));
  munmap(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0), size);
  dprintf(STDOUT_FILENO, "%s ", moment);
}

[[gnu::constructor]] void before_main() {
  if (pthread_t thread{}; std::getenv("ONE_THREAD") == nullptr) {
    pthread_create(&thread, nullptr, [](void* nothing) { return nothing; }, nullptr);
    pthread_join(thread, nullptr);
  }
  churn("before");
}

[[gnu::destructor]] void after_main() { churn("after"); }

// Earlier than the constructor of any library. An allocator that starts so early finds no options in the environment.
void before_libraries(int /*argc*/, char** argv) {
  if (std::strcmp(argv[1], "fate") != 0) {
    std::free(std::malloc(size));
  }
}
[[gnu::used, gnu::section(".preinit_array")]] void (*earliest)(int, char**) = before_libraries;

int run_plugin(const char* path) {
  if (dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD) != nullptr) {
    return 1;
  }
  return reinterpret_cast<int (*)()>(dlsym(dlopen(path, RTLD_NOW), "run"))();
}

const char* fate_of_a_block() {
  void* const block = std::memset(std::malloc(size), 1, size);
  const std::uintptr_t middle = (reinterpret_cast<std::uintptr_t>(block) + (size / 2)) & ~std::uintptr_t{0xffff};
  std::free(block);
  vmcost::preload::Request drain{.drain = true};
  send(drain);
  std::array<unsigned char, 1> resident{};
  return mincore(reinterpret_cast<void*>(middle), 1, resident.data()) == 0 && (resident[0] & 1) != 0 ? "kept" : "gone";
}

/// The purging thread lingers after its work, and blocks every signal.
[[noreturn]] void end_main_thread() {
  std::atexit([] {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    dprintf(STDOUT_FILENO, "%s ", sigismember(&blocked, SIGTERM) != 0 ? "deaf" : "listening");
    std::free(std::memset(std::malloc(size), 1, size));
    // A thread that started now would call `exit` again as it ended.
    dprintf(STDOUT_FILENO, "%s ",
            vmcost::preload::status().value_or(vmcost::preload::Status{}).pending_bytes != 0 ? "pending" : "done");
  });
  std::free(std::memset(std::malloc(size), 1, size));
  pthread_exit(nullptr);
}

int run_vforked() {
  // NOLINTNEXTLINE(bugprone-unsafe-functions,clang-analyzer-security.insecureAPI.vfork): it is what is tested.
  if (vfork() == 0) {
    execl("/bin/echo", "echo", "-n", "child ", nullptr);
    _exit(1);
  }
  int status = 1;
  wait(&status);
  return status;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const auto asked = [&](const char* word) { return std::strcmp(argv[1], word) == 0; };
  // A program that is not position-independent then has a stub called `malloc`.
  void* (*volatile const allocate)(std::size_t) = std::malloc;
  std::free(allocate(size));
  const vmcost::preload::Status status = vmcost::preload::status().value_or(vmcost::preload::Status{});
  churn(status.blocks != 0 && status.handles_heap ? "main" : "direct");
  if (asked("exec")) {
    execl("/bin/echo", "echo", "-n", "replaced", nullptr);
  } else if (asked("pthread_exit")) {
    end_main_thread();
  } else if (asked("vfork")) {
    return run_vforked();
  } else if (asked("plugin")) {
    return run_plugin(argv[2]);
  } else if (asked("fate")) {
    dprintf(STDOUT_FILENO, "%s ", fate_of_a_block());
  } else if (asked("threads")) {
    dprintf(STDOUT_FILENO, "%s ", __libc_single_threaded != 0 ? describe(status.hindrance) : "threaded");
  } else if (asked("settings")) {
    dprintf(STDOUT_FILENO, "%zu %zu ", status.settings.above_bytes, status.settings.limit_bytes);
  }
  return 0;
}
