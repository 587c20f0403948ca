#include "tool/watch/observe.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include <fmt/format.h>

#include "support/program_file.hpp"
#include "text/wording.hpp"
#include "tool/watch/blame.hpp"
#include "tool/watch/read_record.hpp"
#include "tool/watch/shared_record.hpp"

namespace vmcost::watch {
namespace {

using namespace std::chrono_literals;

/// Looks from outside at which programs run. One that did not load the library, such as a static one that a script
/// starts, leaves no trace in the record, and its silence must not pass for health.
class Census {
 public:
  /// Call it often. It looks at most every 20 ms, and more seldom where a look takes long.
  void look(const support::Process& running) {
    if (read_clock() < next_look_) {
      return;
    }
    const Duration before = read_clock(CLOCK_THREAD_CPUTIME_ID);
    for (const pid_t process : running.descendants()) {
      const std::string link = fmt::format("/proc/{}/exe", process);
      std::error_code ended;
      const std::filesystem::path program = std::filesystem::read_symlink(link, ended);
      if (const auto identity = identity_of(link.c_str());
          identity && !ended && programs_.size() < std::tuple_size_v<decltype(Record::modules)>) {
        programs_.emplace(*identity, program.filename());
      }
    }
    next_look_ = read_clock() + std::max<Duration>(20ms, 200 * (read_clock(CLOCK_THREAD_CPUTIME_ID) - before));
  }

  /// Names the programs that were found and never joined the record. Empty if there are none.
  std::string unwatched(const Record& record) {
    for (const Module& module : record.modules) {
      if (module.was_watched) {
        programs_.erase(module.identity);
      }
    }
    // Once the record has no room for another file, a program's absence from it says nothing.
    if (programs_.empty() || record.modules.back().identity != 0) {
      return "";
    }
    return programs_.begin()->second +
           (programs_.size() > 1 ? " and " + counted(programs_.size() - 1, "other program") : "");
  }

 private:
  Duration next_look_{};
  /// Their names, by identity_of() their files.
  std::map<std::uint64_t, std::string> programs_;
};

}  // namespace

WatchedRun observe(const std::vector<std::string>& command, const support::EnvironmentChanges& environment,
                   Duration above) {
  const auto obstacle = support::preload_obstacle(support::find_program(command.front()));
  SharedRecord record(above);
  Census census;

  const Duration start = read_clock();
  support::Process running(
      {.argv = command, .environment = record.added_to(environment), .role = support::Role::foreground});
  while (!running.ends_within(1ms)) {
    record.tick();
    census.look(running);
  }
  const Duration elapsed = read_clock() - start;
  record->closed = true;
  support::ProcessResult result = running.wait();

  Observation seen = read_record(*record, start);
  assign_blame(seen);
  seen.command = command;
  seen.ending = result.ending() + (result.succeeded() && result.was_asked_to_stop ? " when asked to stop" : "");
  seen.elapsed = elapsed;
  if (obstacle) {
    seen.unseen.push_back(fmt::format("The command itself could not be watched, because {}.", *obstacle));
  } else if (const std::string programs = census.unwatched(*record); !programs.empty()) {
    seen.unseen.push_back(programs +
                          " ran unwatched. That happens to a static or set-user-ID program, and to one that is started "
                          "as another user, in a sandbox or with a cleared environment.");
  }
  if (result.left_processes) {
    seen.unseen.emplace_back(
        "The command left processes running, and they are watched no longer. Keep a server in the foreground to "
        "watch it to its end.");
  }
  return {std::move(seen), std::move(result)};
}

}  // namespace vmcost::watch
