#include "tool/watch/summary.hpp"

#include <algorithm>
#include <filesystem>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "tool/text/terminal_text.hpp"
#include "tool/text/wording.hpp"
#include "tool/watch/blame.hpp"
#include "tool/watch/cure.hpp"
#include "tool/watch/repeats.hpp"

namespace vmcost::watch {
namespace {

using std::chrono::nanoseconds;
using text::counted;
using text::paragraph;

struct Tally {
  std::size_t count = 0;
  nanoseconds longest{};
  nanoseconds total{};
  /// Whether the record dropped events that may have been of this kind.
  bool is_partial = false;

  /// "once, for 3.10 ms" or "at least 4 times, for up to 3.10 ms".
  std::string text() const {
    const char* const word = count == 1 ? "once" : "twice";
    const std::string often = count == 1 || count == 2 ? word : fmt::format("{} times", count);
    return fmt::format("{}{}, for {}{}", is_partial ? "at least " : "", often, count > 1 ? "up to " : "",
                       time_text(longest));
  }
};

template <class Test>
Tally tally(const Observation& seen, Wait wait, const Test& is_counted) {
  Tally result{.is_partial = (wait == Wait::lock ? seen.dropped_stalls : seen.dropped_waits) > 0};
  for (const Stall& stall : seen.stalls) {
    if (stall.waited_for == wait && is_counted(stall)) {
      ++result.count;
      result.longest = std::max(result.longest, stall.length);
      result.total += stall.length;
    }
  }
  return result;
}

Tally without_cause(const Observation& seen, Wait wait) {
  return tally(seen, wait, [](const Stall& stall) { return !stall.cause; });
}

std::string listing(const std::vector<Repeats>& groups, std::size_t most) {
  constexpr std::size_t indent = 11;
  std::string text;
  for (const Repeats& group : std::span(groups).first(std::min(most, groups.size()))) {
    text += fmt::format("{:>{}}  {}{}\n", time_text(group.longest), indent - 2, call_in_words(*group.worst),
                        count_in_words(group));
    text += fmt::format("{:{}}{}\n", "", indent, place_in_words(*group.worst, text::page_width - indent));
  }
  if (groups.size() > most) {
    text += paragraph(fmt::format("and {}, which --json lists", counted(groups.size() - most, "more place")), indent);
  }
  return text;
}

std::string dropped_note(const Observation& seen) {
  std::vector<std::string> counts;
  for (const auto& [count, noun] : {std::pair(seen.dropped_stalls, "stall"), std::pair(seen.dropped_calls, "call"),
                                    std::pair(seen.dropped_waits, "other wait")}) {
    if (count > 0) {
      counts.push_back(counted(count, noun));
    }
  }
  return fmt::format("Only the longest events were kept, which left out {}.{}", text::listed(counts),
                     seen.dropped_calls > 0 ? " So a short stall may have lost its cause." : "");
}

std::string slow_calls_heading(const Observation& seen) {
  return seen.bystanders == 0
             ? "These calls were slow:"
             : "These calls caused no stall, but were slow enough to freeze a runtime that waits for the caller:";
}

}  // namespace

std::string headline(const Observation& seen) {
  if (seen.processes == 0) {
    return "Nothing could be seen, so nothing is known about its stalls.";
  }
  const Tally held = tally(seen, Wait::lock, [](const Stall& /*stall*/) { return true; });
  if (held.count > 0) {
    return fmt::format("Other threads were held up {}{}.", held.text(),
                       held.count > 1 ? " at a time and " + time_text(held.total) + " in all" : "");
  }
  const std::string scope = seen.unseen.empty() ? "" : " in the part that was watched";
  return seen.bystanders == 0
             ? fmt::format("Stalls were not measured, because no second thread was seen{}.", scope)
             : fmt::format("No memory call held other threads up for {} or more{}.", time_text(seen.above), scope);
}

std::vector<std::string> remarks(const Observation& seen) {
  std::vector<std::string> sentences;
  const auto say = [&](const Tally& stalls, fmt::format_string<std::string> sentence) {
    if (stalls.count > 0) {
      sentences.push_back(fmt::format(sentence, stalls.text()));
    }
  };
  say(without_cause(seen, Wait::lock), "The measuring thread waited for a lock {}, with no timed call to explain it.");
  say(without_cause(seen, Wait::cpu), "The measuring thread waited for a CPU {}. No call is blamed for that.");
  say(without_cause(seen, Wait::unknown), "The process was stopped or the machine paused {}.");

  const Call* waiter = nullptr;
  for (const Call& call : seen.calls) {
    const bool waited = !call.stall && !is_slow_itself(call, seen.above);
    waiter = waited && (waiter == nullptr || call.duration > waiter->duration) ? &call : waiter;
  }
  if (waiter != nullptr) {
    sentences.push_back(fmt::format("Of the program's own calls, {} on thread '{}' was kept waiting longest: {}.",
                                    waiter->name, text::harmless(waiter->thread), time_text(waiter->duration)));
  }
  if (seen.dropped_stalls + seen.dropped_calls + seen.dropped_waits > 0) {
    sentences.push_back(dropped_note(seen));
  }
  sentences.insert(sentences.end(), seen.unseen.begin(), seen.unseen.end());
  if (seen.processes > 0 && (repeated_causes(seen).empty() || without_cause(seen, Wait::lock).count > 0)) {
    sentences.emplace_back("Raw system calls, page faults and static programs cannot be seen.");
  }
  return sentences;
}

std::string summary(const Observation& seen) {
  const std::string program = std::filesystem::path(seen.command.at(0)).filename();
  std::string text = paragraph(fmt::format("vmcost watch: {} ran for {} and {}.", text::harmless(program),
                                           time_text(seen.elapsed), seen.ending));
  const std::vector<Repeats> causes = repeated_causes(seen);
  const std::vector<Repeats> slow_calls = repeated_slow_calls(seen);
  text += paragraph(headline(seen)) + listing(causes, 4);
  if (!slow_calls.empty()) {
    text += paragraph(slow_calls_heading(seen)) + listing(slow_calls, causes.size() < 2 ? 4 : 2);
  } else if (causes.empty() && seen.processes > 0 && seen.calls.empty()) {
    text += paragraph(fmt::format("No call that was timed took {} or more.", time_text(seen.above)));
  }
  for (const std::string& sentence : remarks(seen)) {
    text += paragraph(sentence);
  }
  if (const auto cure = cure_for(seen)) {
    text += '\n' + paragraph(cure->explanation) + "  " + text::harmless(cure->command) + '\n';
  }
  return text;
}

}  // namespace vmcost::watch
