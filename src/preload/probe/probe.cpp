// Preloaded into another project's program to report who owns `malloc` there. It exports and overrides nothing.
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <exception>
#include <span>
#include <string>

#include "preload/probe/protocol.hpp"
#include "vmcost/memory/allocator.hpp"

namespace vmcost::probe {
namespace {

/// Says nothing if it fails: a missing record makes the command refuse the program.
bool report(std::string_view event) noexcept try {
  const char* path = std::getenv(report_variable);
  if (path == nullptr) {
    return false;
  }
  const AllocatorInfo allocator = allocator_in_use();
  const std::string record = std::string(event) + '\0' + allocator.name + '\0' + allocator.version + '\0' +
                             allocator.path + '\0' + program_invocation_short_name + '\0' +
                             status_field(preload::status()) + '\0';
  const int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  const bool written = file >= 0 && write(file, record.data(), record.size()) == std::ssize(record);
  close(file);
  return written;
} catch (const std::exception&) {
  return false;
}

double cpu_seconds(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         (static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
}

/// A script's earlier children, such as `dirname`, still count after it has made way for the benchmark with exec.
double inherited_child_seconds = 0;

void on_end() {
  if (cpu_seconds(RUSAGE_CHILDREN) == inherited_child_seconds) {
    report(worked_alone);
  }
}

// glibc passes the program's arguments to constructors.
[[gnu::constructor]] void on_start(int argc, char** argv) {
  const bool has_benchmark_arguments =
      std::ranges::any_of(std::span(argv, static_cast<std::size_t>(argc)),
                          [](std::string_view word) { return word.starts_with("--benchmark_out="); });
  inherited_child_seconds = cpu_seconds(RUSAGE_CHILDREN);
  // Registered after the first report, so that it runs before the statics which that made are destroyed.
  if (report(has_benchmark_arguments ? started : passed) && has_benchmark_arguments) {
    std::atexit(on_end);
  }
}

}  // namespace
}  // namespace vmcost::probe
