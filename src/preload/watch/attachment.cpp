#include "preload/watch/attachment.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "preload/fallbacks.hpp"
#include "preload/release/control.hpp"

namespace vmcost::watch {

bool attach() noexcept {
  // The path holds the command's process number. Once the command has ended, it may lead to anybody's file.
  const char* path = std::getenv(record_variable);
  struct stat status{};
  if (path == nullptr || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size != sizeof(Record)) {
    return false;
  }
  const int file = open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) {
    return false;
  }
  void* const memory = preload::raw_mmap(nullptr, sizeof(Record), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (memory == MAP_FAILED) {
    return false;
  }
  auto* const found = static_cast<Record*>(memory);
  if (found->signed_as != Record::signature || found->closed) {
    preload::raw_munmap(memory, sizeof(Record));
    return false;
  }
  // A launcher has put this program into a sandbox. Up to here, only calls that the loader makes too were made.
  if (filters_in_force() > found->filters) {
    own_filters = 1;
    found->met_sandbox = true;
  } else {
    has_release = preload::status().has_value();
  }
  record = found;
  ticks = &found->ticks;
  return is_watched();
}

}  // namespace vmcost::watch
