#include "tool/watch/summary.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "support/units.hpp"
#include "text/wording.hpp"
#include "tool/watch/blame.hpp"
#include "tool/watch/cure.hpp"
#include "tool/watch/places.hpp"

namespace vmcost::watch {
namespace {

using std::chrono::nanoseconds;

constexpr std::size_t places_in_table = 5;

std::string time_text(nanoseconds time) { return support::readable_time(static_cast<double>(time.count())); }

/// "free of 512 MiB"
std::string call_text(const Call& call) {
  return call.name + (call.bytes ? " of " + support::readable_size(static_cast<double>(*call.bytes)) : "");
}

/// "drop_cache, from main", with as many frames as fit in `width` columns.
std::string place_text(const Call& call, std::size_t width) {
  std::string line;
  for (const std::string& function : brief_stack(call)) {
    const std::string longer = line + (line.empty() ? "" : ", from ") + harmless(function);
    if (!line.empty() && display_width(longer) > width) {
      break;
    }
    line = first_columns(longer, width);
  }
  return line.empty() ? "an unknown function" : line;
}

/// "once, for 3.10 ms" or "at least 4 times, for up to 3.10 ms". Empty if there was no such stall.
std::string how_often(const Observation& seen, Wait wait, bool only_without_cause) {
  std::size_t count = 0;
  nanoseconds longest{};
  for (const Stall& stall : seen.stalls) {
    if (stall.waited_for == wait && !(only_without_cause && stall.cause)) {
      ++count;
      longest = std::max(longest, stall.length);
    }
  }
  if (count == 0) {
    return "";
  }
  const bool is_partial = (wait == Wait::lock ? seen.dropped_stalls : seen.dropped_waits) > 0;
  return fmt::format("{}{}{}", is_partial ? "at least " : "",
                     count == 1 ? "once, for " : fmt::format("{} times, for up to ", count), time_text(longest));
}

std::string on_stalls(const Observation& seen) {
  const std::string scope = seen.unseen.empty() ? "" : " in the part that was watched";
  if (const std::string often = how_often(seen, Wait::lock, false); !often.empty()) {
    return fmt::format("Other threads were held up {}.", often);
  }
  if (seen.processes == 0) {
    return "Nothing could be seen, so nothing is known about its stalls.";
  }
  return seen.bystanders == 0
             ? fmt::format("No second thread was seen{}, so there were no stalls to measure.", scope)
             : fmt::format("No wait of {} or more for the mmap lock was seen{}.", time_text(seen.above), scope);
}

/// The measuring thread never calls the allocator, so a quiet one does not clear a slow call into it.
std::string on_allocators_lock(const Observation& seen, const std::vector<Place>& places) {
  for (const Place& place : places) {
    if (const Call& call = *place.front();
        seen.bystanders > 0 && !call.one_thread && !call.stall && is_allocators_work(call)) {
      return fmt::format(" A {} that took {} may have held up threads that needed the allocator's own lock.", call.name,
                         time_text(call.duration));
    }
  }
  return "";
}

Table table_of(std::span<const Place> places) {
  Table table{.columns = {{"stall", Align::right},
                          {"took", Align::right},
                          {"times", Align::right},
                          {.heading = "worst call", .keep_whole = true},
                          {.heading = "thread", .keep_whole = true},
                          {"in"}}};
  for (const Place& place : places) {
    const Call& call = *place.front();
    table.rows.push_back({call.stall ? time_text(*call.stall) : "-", time_text(call.duration),
                          std::to_string(place.size()), call_text(call), call.thread, place_text(call, 70)});
  }
  return table;
}

std::vector<std::string> notes_on(const Observation& seen, const std::vector<Place>& places) {
  std::vector<std::string> notes;
  const auto say = [&](fmt::format_string<const std::string&> sentence, const std::string& what) {
    if (!what.empty()) {
      notes.push_back(fmt::format(sentence, what));
    }
  };
  say("The file from --json lists the calls from {}.",
      places.size() > places_in_table ? counted(places.size() - places_in_table, "more place") : "");
  for (const Place& place : places) {
    if (const Call& call = *place.front(); !call.release_stood_aside.empty()) {
      say("The release stood aside for the {}.", call_text(call) + ", because " + call.release_stood_aside);
      break;
    }
  }
  say("The measuring thread waited for a lock {}, with no timed call to explain it.",
      how_often(seen, Wait::lock, true));
  say("The measuring thread waited for a CPU {}. No call is blamed for that.", how_often(seen, Wait::cpu, true));
  say("The process was stopped or the machine paused {}.", how_often(seen, Wait::unknown, true));

  const auto waited = [&](const Call& call) {
    return call.stall || is_slow_itself(call, seen.above) ? nanoseconds() : call.duration;
  };
  if (const auto waiter = std::ranges::max_element(seen.calls, {}, waited);
      waiter != seen.calls.end() && waited(*waiter) > nanoseconds()) {
    notes.push_back(fmt::format("Of the program's own calls, {} on thread '{}' was kept waiting longest: {}.",
                                waiter->name, waiter->thread, time_text(waiter->duration)));
  }
  if (const std::uint64_t dropped = seen.dropped_stalls + seen.dropped_calls + seen.dropped_waits; dropped > 0) {
    notes.push_back(fmt::format("Only the longest events were kept, which left out {}.{}", dropped,
                                seen.dropped_calls > 0 ? " So a short stall may have lost its cause." : ""));
  }
  notes.insert(notes.end(), seen.unseen.begin(), seen.unseen.end());
  const bool has_cause = !places.empty() && places.front().front()->stall;
  if (seen.processes > 0 && (!has_cause || !how_often(seen, Wait::lock, true).empty())) {
    notes.emplace_back("Raw system calls, page faults and waits for other locks cannot be seen.");
  }
  return notes;
}

/// As page/watch_figure.js draws it.
Figure timeline_of(const Observation& seen) {
  nlohmann::json marks = nlohmann::json::array();
  const auto mark = [&](const char* kind, nanoseconds start, nanoseconds length, const Call* call) {
    const std::string what =
        call != nullptr ? harmless(call_text(*call)) + " in " + place_text(*call, page_width) : kind;
    marks.push_back(
        {{"kind", kind}, {"x", start.count()}, {"y", length.count()}, {"tip", time_text(length) + ": " + what}});
  };
  for (const Stall& stall : seen.stalls) {
    const char* const noise = stall.waited_for == Wait::cpu ? "wait for a CPU" : "process stopped or machine paused";
    const char* const kind = stall.cause ? "stall caused by a call" : "stall that no call explains";
    mark(stall.waited_for == Wait::lock ? kind : noise, stall.start, stall.length,
         stall.cause ? &*stall.cause : nullptr);
  }
  for (const Call& call : seen.calls) {
    if (!call.stall) {
      mark(is_slow_itself(call, seen.above) ? "slow call" : "call that was kept waiting", call.start, call.duration,
           &call);
    }
  }
  return {"stalls", "Timeline",
          fmt::format("Each mark is a stall or a call that lasted {} or more.", time_text(seen.above)),
          nlohmann::json{{"elapsed_ns", seen.elapsed.count()}, {"marks", std::move(marks)}}.dump()};
}

/// A folder's name may hold spaces, so all goes from the word with the first slash up to the last slash.
void drop_folders(std::string& words) {
  if (const std::size_t first = words.find('/');
      first != std::string::npos && !std::string_view(words).substr(0, first).ends_with("operator")) {
    const std::size_t begin = words.rfind(' ', first) + 1;
    words.erase(begin, words.rfind('/') + 1 - begin);
  }
}

void drop_folders(Call& call) {
  drop_folders(call.allocator);
  for (std::string& function : call.stack) {
    drop_folders(function);
  }
}

}  // namespace

Finding finding_of(const Observation& seen) {
  const std::vector<Place> places = slow_places(seen);
  return {.sentence = on_stalls(seen) + on_allocators_lock(seen, places),
          .table = table_of(std::span(places).first(std::min(places.size(), places_in_table))),
          .notes = notes_on(seen, places),
          .advice = advice_for(seen)};
}

Document page_of(Observation seen, const std::string& file_name) {
  if (!seen.command.empty()) {
    seen.command = {seen.command[0].substr(seen.command[0].rfind('/') + 1), "..."};
  }
  drop_folders(seen.allocator);
  for (std::string& sentence : seen.unseen) {
    drop_folders(sentence);
  }
  for (Call& call : seen.calls) {
    drop_folders(call);
  }
  for (Stall& stall : seen.stalls) {
    if (stall.cause) {
      drop_folders(*stall.cause);
    }
  }

  Finding finding = finding_of(seen);
  finding.topic =
      "Stalls of " + (seen.command.empty() ? file_name : fmt::format("{} ({})", seen.command[0], file_name));
  if (!seen.stalls.empty() || !seen.calls.empty()) {
    finding.figures = {timeline_of(seen)};
  }
  Document page{std::move(finding)};
  std::set<std::tuple<std::string, std::string, std::vector<std::string>>> shown;
  for (const Call& call : seen.calls) {
    if (shown.emplace(call.name, call.thread, call.stack).second) {
      page.emplace_back(Details{fmt::format("The stack of the {} that took {} on thread '{}', innermost first",
                                            call_text(call), time_text(call.duration), call.thread),
                                call.stack});
    }
  }
  return page;
}

}  // namespace vmcost::watch
