#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <utility>

#include "support/process.hpp"
#include "tool/watch/shared_record.hpp"

namespace vmcost::watch {

/// Measures the longest stall in one run of a command. A process with one thread has none.
class StallMeter {
 public:
  /// The environment to run the command in. Put the allocator's changes in `environment` first.
  support::EnvironmentChanges added_to(support::EnvironmentChanges environment) const {
    return record_.added_to(std::move(environment));
  }

  /// Once the command has ended: the longest that any bystander waited for a lock, without its waits for a CPU.
  /// Nothing if no bystander finished a round, or if a process had threads that went unmeasured.
  std::optional<std::chrono::nanoseconds> longest() const {
    const Duration wait = record_->longest_lock_wait;
    const bool is_whole = !record_->met_sandbox && !record_->lacked_bystander;
    return is_whole && wait > Duration::zero() ? std::optional(wait) : std::nullopt;
  }

  /// A sentence that says why longest() is nothing.
  std::string why_unmeasured() const {
    if (record_->met_sandbox || record_->lacked_bystander) {
      return "The measuring thread could not stay in one of the command's processes. 'vmcost watch' says why.";
    }
    return record_->processes == 0
               ? "The command did not load the measuring library, as a static program does not."
               : "The command started no second thread, so there was no thread to hold up. Judge it "
                 "by its time, or by a figure that it prints.";
  }

 private:
  SharedRecord record_{std::chrono::milliseconds(1)};
};

}  // namespace vmcost::watch
