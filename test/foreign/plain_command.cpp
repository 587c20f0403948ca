// A command that knows nothing of vmcost or of Google Benchmark. It does what each of its arguments says, in turn.
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace {

void touch(std::size_t mebibytes) {
  const std::size_t size = mebibytes << 20;
  void* const block = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(block, size, MADV_NOHUGEPAGE);
  std::memset(block, 1, size);
}

void compute(long milliseconds) {
  for (const std::clock_t end = std::clock() + (milliseconds * (CLOCKS_PER_SEC / 1000)); std::clock() < end;) {
    for (volatile int i = 0; i < 100'000; i = i + 1) {
    }
  }
}

void* idle(void* /*unused*/) {
  pause();
  return nullptr;
}

/// Leaves a process in a session of its own, and returns once that has added its id to `file`.
void leave_daemon(const char* file) {
  if (fork() == 0) {
    setsid();
    const pid_t daemon = fork();
    if (daemon == 0) {
      pause();
    } else if (FILE* const out = std::fopen(file, "ae")) {
      std::fprintf(out, "%d\n", daemon);
      std::fclose(out);
    }
    _exit(0);
  }
  wait(nullptr);
}

}  // namespace

int main(int argc, char** argv) {
  for (int i = 1; i + 1 < argc; i += 2) {
    const auto is = [&](const char* verb) { return std::strcmp(argv[i], verb) == 0; };
    const long number = std::strtol(argv[i + 1], nullptr, 10);
    if (is("touch")) {
      touch(static_cast<std::size_t>(number));
    } else if (is("compute")) {
      compute(number);
    } else if (is("daemon")) {
      leave_daemon(argv[i + 1]);
    } else if (is("forks")) {
      for (long child = 0; child < number; ++child) {
        if (fork() == 0) {
          pause();
        }
      }
    } else if (is("thread")) {
      pthread_t thread{};
      pthread_create(&thread, nullptr, idle, nullptr);
    } else if (is("create")) {
      close(creat(argv[i + 1], 0600));
    } else if (is("sleep")) {
      usleep(static_cast<useconds_t>(number) * 1000);
    }
  }
}
