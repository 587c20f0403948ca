#include "tool/watch/observe.hpp"

#include <fmt/format.h>

#include "support/program_file.hpp"
#include "text/wording.hpp"
#include "tool/watch/blame.hpp"
#include "tool/watch/census.hpp"
#include "tool/watch/foreground.hpp"
#include "tool/watch/read_record.hpp"
#include "tool/watch/shared_record.hpp"

namespace vmcost::watch {
namespace {

std::string unwatched_note(std::vector<std::string> programs) {
  constexpr std::size_t most = 3;
  if (const std::size_t count = programs.size(); count > most) {
    programs.resize(most);
    programs.push_back(fmt::format("{} more", count - most));
  }
  return fmt::format(
      "{} ran unwatched. That happens to a static or set-user-ID program, and to one that is started as another user "
      "or with a cleared environment.",
      listed(programs));
}

}  // namespace

WatchedRun observe(const std::vector<std::string>& command, const support::EnvironmentChanges& environment,
                   Duration above) {
  const auto obstacle = support::preload_obstacle(support::find_program(command.front()));
  SharedRecord record(above);
  const support::EnvironmentChanges watched = record.added_to(environment);
  Census census;

  const Duration start = read_clock();
  Foreground running(command, watched);
  std::optional<support::ProcessResult> result;
  while (!(result = running.wait(std::chrono::milliseconds(1)))) {
    record.tick();
    census.look();
  }
  const Duration elapsed = read_clock() - start;
  record->closed = true;

  Observation seen = read_record(*record, start);
  assign_blame(seen);
  seen.command = command;
  seen.ending = result->ending() + (result->succeeded() && running.was_interrupted() ? " when asked to stop" : "");
  seen.elapsed = elapsed;
  if (obstacle) {
    seen.unseen.push_back(fmt::format("The command itself could not be watched, because {}.", *obstacle));
  } else if (const auto programs = census.unwatched(*record); !programs.empty()) {
    seen.unseen.push_back(unwatched_note(programs));
  }
  if (running.left_processes()) {
    seen.unseen.emplace_back(
        "The command left processes running, and they are watched no longer. Keep a server in the foreground to "
        "watch it to its end.");
  }
  return {std::move(seen), std::move(*result)};
}

}  // namespace vmcost::watch
