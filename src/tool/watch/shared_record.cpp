#include "tool/watch/shared_record.hpp"

#include <sys/mman.h>

#include <algorithm>

#include <fmt/format.h>

#include "os/check.hpp"
#include "support/loader.hpp"
#include "support/own_files.hpp"
#include "tool/watch/observation.hpp"

namespace vmcost::watch {

using namespace std::chrono_literals;

SharedRecord::SharedRecord(Duration above) : file_(memfd_create("vmcost-watch", MFD_CLOEXEC)) {
  if (!file_) {
    detail::throw_errno("memfd_create");
  }
  if (ftruncate(file_.descriptor(), sizeof(Record)) != 0) {
    detail::throw_errno("ftruncate", file_.descriptor(), sizeof(Record));
  }
  void* const memory = mmap(nullptr, sizeof(Record), PROT_READ | PROT_WRITE, MAP_SHARED, file_.descriptor(), 0);
  if (memory == MAP_FAILED) {
    detail::throw_errno("mmap", sizeof(Record));
  }
  record_ = static_cast<Record*>(memory);
  record_->signed_as = Record::signature;
  record_->above = above;
  record_->filters = filters_in_force();
  record_->period = std::clamp<Duration>(above / 2, 100us, 1ms);
}

SharedRecord::~SharedRecord() {
  record_->closed = true;
  munmap(record_, sizeof(Record));
}

support::EnvironmentChanges SharedRecord::added_to(support::EnvironmentChanges environment) const {
  environment[record_variable] = fmt::format("/proc/{}/fd/{}", getpid(), file_.descriptor());
  return support::preload_first(std::move(environment), support::find_module(watch_library));
}

void SharedRecord::tick() {
  const std::uint32_t count = record_->ticks + 1;
  record_->tick_times[count % record_->tick_times.size()] = read_clock();
  record_->ticks = count;
}

}  // namespace vmcost::watch
