#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <string>

#include <fmt/format.h>

#include "os/check.hpp"
#include "os/file.hpp"
#include "tool/results/document.hpp"

namespace vmcost::tool {

/// A file for a child process to write to, which has no name that could be left behind.
class MemoryFile {
 public:
  MemoryFile() : file_(memfd_create("vmcost", 0)) {
    if (!file_) {
      detail::throw_errno("memfd_create");
    }
  }

  /// Named through this process, so that a wrapper that closes its descriptors does not cut it off.
  std::string path() const { return fmt::format("/proc/{}/fd/{}", getpid(), file_.descriptor()); }
  /// For a child that may not look into this process, as under another user.
  std::string inherited_path() const { return fmt::format("/proc/self/fd/{}", file_.descriptor()); }
  std::string read() const { return read_bytes(inherited_path()); }

 private:
  detail::File file_;
};

}  // namespace vmcost::tool
