// Preloaded into another project's program to report who owns `malloc` there. It exports and overrides nothing.
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <string>

#include "os/file.hpp"
#include "preload/probe/protocol.hpp"

namespace vmcost::probe {
namespace {

namespace fs = std::filesystem;

/// A process of another user may not look into vmcost, but has the file itself, unless it has reused the number.
detail::File open_report(const fs::path& path) {
  for (const fs::path& name : {path, "/proc/self/fd" / path.filename()}) {
    if (std::error_code hidden; fs::read_symlink(name, hidden).string().starts_with("/memfd:vmcost")) {
      return detail::File(open(name.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    }
  }
  return detail::File();
}

/// Says nothing if it fails: a missing record makes the command refuse the program.
bool report() noexcept try {
  const char* const path = std::getenv(report_variable);
  std::error_code unknown;
  const std::string record = record_of({program_invocation_short_name, fs::read_symlink("/proc/self/exe", unknown),
                                        allocator_in_use(), preload::status()});
  return path != nullptr && write(open_report(path).descriptor(), record.data(), record.size()) > 0;
} catch (const std::exception&) {
  return false;
}

[[gnu::constructor]] void on_start() { report(); }

}  // namespace
}  // namespace vmcost::probe
