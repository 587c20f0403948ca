#include "tool/watch/places.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <string_view>
#include <utility>

#include <boost/algorithm/string/erase.hpp>

#include "tool/watch/blame.hpp"

namespace vmcost::watch {
namespace {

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

std::vector<Place> slow_places(const Observation& seen) {
  Place slow;
  for (const Call& call : seen.calls) {
    if (call.stall || is_slow_itself(call, seen.above)) {
      slow.push_back(&call);
    }
  }
  std::ranges::sort(slow, std::greater(), [](const Call* call) { return std::pair(call->stall, call->duration); });
  std::vector<Place> places;
  std::map<std::vector<std::string>, std::size_t> indices;
  for (const Call* call : slow) {
    // The outer frames are left out, or a recursive program would have as many places as calls.
    std::vector<std::string> key = brief_stack(*call);
    key.resize(4);
    key.push_back(call->name);
    const std::size_t index = indices.try_emplace(std::move(key), places.size()).first->second;
    places.resize(indices.size());
    places[index].push_back(call);
  }
  return places;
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
