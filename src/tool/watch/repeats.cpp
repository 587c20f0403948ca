#include "tool/watch/repeats.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include <boost/algorithm/string/erase.hpp>
#include <fmt/format.h>

#include "support/units.hpp"
#include "tool/text/terminal_text.hpp"
#include "tool/watch/blame.hpp"

namespace vmcost::watch {
namespace {

using Place = std::pair<std::string, std::vector<std::string>>;

/// The outer frames are left out, or a recursive program would have as many places as calls.
Place place_of(const Call& call) {
  std::vector<std::string> stack = brief_stack(call);
  stack.resize(4);
  return {call.name, std::move(stack)};
}

class Groups {
 public:
  void add(const Call& call, std::chrono::nanoseconds length) {
    Repeats& group = groups_[place_of(call)];
    if (length >= group.longest) {
      group.worst = &call;
      group.longest = length;
    }
    ++group.count;
    group.total += length;
  }

  std::vector<Repeats> longest_first() const {
    std::vector<Repeats> groups(groups_.size());
    std::ranges::transform(groups_, groups.begin(), [](const auto& entry) { return entry.second; });
    std::ranges::sort(groups, std::greater(), &Repeats::longest);
    return groups;
  }

 private:
  std::map<Place, Repeats> groups_;
};

/// `void cache::Table<int>::drop(int) const` becomes `cache::Table::drop`.
std::string brief_name(std::string name) {
  if (name.find("::") == std::string::npos && !name.ends_with(')')) {
    return name;
  }
  boost::erase_all(name, "(anonymous namespace)::");
  boost::erase_all(name, " const");
  std::string brief;
  int depth = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (depth == 0 && brief.ends_with("operator")) {
      return brief + name.substr(i, name.find('(', i + 1) - i);
    }
    depth += name[i] == '<' || name[i] == '(' ? 1 : 0;
    if (depth == 0 && name[i] == ' ') {
      brief.clear();
    } else if (depth == 0) {
      brief += name[i];
    }
    depth -= depth > 0 && (name[i] == '>' || name[i] == ')') ? 1 : 0;
  }
  return brief.empty() ? name : brief;
}

bool is_plumbing(std::string_view name) {
  return name.starts_with("std::") || name.starts_with("__") || name.starts_with("libc.so") ||
         name.starts_with("libstdc++.so") || name == "_start" || name == "start_thread" || name == "clone3";
}

}  // namespace

std::vector<Repeats> repeated_causes(const Observation& seen) {
  Groups groups;
  for (const Stall& stall : seen.stalls) {
    if (stall.cause) {
      groups.add(*stall.cause, stall.length);
    }
  }
  return groups.longest_first();
}

std::vector<Repeats> repeated_slow_calls(const Observation& seen) {
  std::set<Place> blamed;
  for (const Repeats& group : repeated_causes(seen)) {
    blamed.insert(place_of(*group.worst));
  }
  Groups groups;
  for (const Call& call : seen.calls) {
    if (is_slow_itself(call, seen.above) && !blamed.contains(place_of(call))) {
      groups.add(call, call.duration);
    }
  }
  return groups.longest_first();
}

std::string time_text(std::chrono::nanoseconds time) {
  return support::readable_time(static_cast<double>(time.count()));
}

std::string call_in_words(const Call& call) {
  const std::string size = call.bytes ? " of " + support::readable_size(static_cast<double>(*call.bytes)) : "";
  return text::harmless(fmt::format("{}{} on thread '{}'", call.name, size, call.thread));
}

std::string count_in_words(const Repeats& group) {
  return group.count > 1 ? fmt::format(" (the worst of {}, {} in all)", group.count, time_text(group.total)) : "";
}

std::string place_in_words(const Call& call, std::size_t width) {
  std::string line;
  for (const std::string& function : brief_stack(call)) {
    const std::string longer = line + (line.empty() ? "in " : ", from ") + text::harmless(function);
    if (!line.empty() && text::display_width(longer) > width) {
      break;
    }
    line = text::first_columns(longer, width);
  }
  return line.empty() ? "in an unknown function" : line;
}

std::vector<std::string> brief_stack(const Call& call) {
  std::vector<std::string> stack(call.stack.size());
  std::ranges::transform(call.stack, stack.begin(), brief_name);
  if (!std::ranges::all_of(stack, is_plumbing)) {
    std::erase_if(stack, is_plumbing);
  }
  return stack;
}

}  // namespace vmcost::watch
