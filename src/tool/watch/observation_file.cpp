#include "tool/watch/observation_file.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <system_error>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/exit_code.hpp"
#include "tool/results/document.hpp"

namespace vmcost::watch {

NLOHMANN_JSON_SERIALIZE_ENUM(Wait, {{Wait::unknown, nullptr}, {Wait::lock, "lock"}, {Wait::cpu, "cpu"}})

namespace {

using nlohmann::json;
using nlohmann::ordered_json;
using std::chrono::nanoseconds;
using Words = std::vector<std::string>;

constexpr const char* format_key = "vmcost_watch_format";

ordered_json entry_for(const Call& call) {
  return {{"call", call.name},
          {"bytes", call.bytes ? ordered_json(*call.bytes) : nullptr},
          {"start_ns", call.start.count()},
          {"duration_ns", call.duration.count()},
          {"cpu_ns", call.cpu_time.count()},
          {"stall_ns", call.stall ? ordered_json(call.stall->count()) : nullptr},
          {"pid", call.process},
          {"thread", call.thread},
          {"allocator", call.allocator},
          {"huge_pages_off", call.huge_pages_off},
          {"stack", call.stack}};
}

ordered_json entry_for(const Stall& stall) {
  return {{"start_ns", stall.start.count()},
          {"stall_ns", stall.length.count()},
          {"waited_for", stall.waited_for},
          {"cpu_wait_ns", stall.cpu_wait.count()},
          {"pid", stall.process},
          {"cause", stall.cause ? entry_for(*stall.cause) : nullptr}};
}

template <class Event>
ordered_json entries_for(const std::vector<Event>& events) {
  ordered_json entries = ordered_json::array();
  for (const Event& event : events) {
    entries.push_back(entry_for(event));
  }
  return entries;
}

bool has(const json& entry, const char* key) { return entry.contains(key) && !entry[key].is_null(); }

[[noreturn]] void refuse(const json& entry, const char* key) {
  if (!has(entry, key)) {
    throw support::InputError(fmt::format("\"{}\" is missing", key));
  }
  throw support::InputError(fmt::format("\"{}\" is {:.60}, which 'vmcost watch' never writes", key, entry[key].dump()));
}

template <class Value>
Value value_at(const json& entry, const char* key) try {
  if (entry.at(key).is_number() && entry[key] < 0) {
    refuse(entry, key);
  }
  return entry[key].get<Value>();
} catch (const json::exception&) {
  refuse(entry, key);
}

template <>
nanoseconds value_at(const json& entry, const char* key) {
  // Three years: longer than any watch, and short enough that a few can be added up.
  constexpr double longest = 1e17;
  const auto time = value_at<double>(entry, key);
  if (time > longest) {
    refuse(entry, key);
  }
  return nanoseconds(static_cast<std::int64_t>(time));
}

template <class Value>
std::optional<Value> optional_at(const json& entry, const char* key) {
  return has(entry, key) ? std::optional(value_at<Value>(entry, key)) : std::nullopt;
}

template <class Value>
Value value_or(const json& entry, const char* key, Value otherwise = {}) {
  return optional_at<Value>(entry, key).value_or(std::move(otherwise));
}

Call call_from(const json& entry) {
  const auto duration = value_at<nanoseconds>(entry, "duration_ns");
  return {.name = value_at<std::string>(entry, "call"),
          .bytes = optional_at<std::uint64_t>(entry, "bytes"),
          .start = value_or<nanoseconds>(entry, "start_ns"),
          .duration = duration,
          .cpu_time = value_or(entry, "cpu_ns", duration),
          .process = value_or<int>(entry, "pid"),
          .thread = value_at<std::string>(entry, "thread"),
          .allocator = value_or<std::string>(entry, "allocator"),
          .stack = value_at<Words>(entry, "stack"),
          .stall = optional_at<nanoseconds>(entry, "stall_ns"),
          .huge_pages_off = value_or<bool>(entry, "huge_pages_off")};
}

Stall stall_from(const json& entry) {
  const auto waited_for = value_or(entry, "waited_for", Wait::unknown);
  if (waited_for == Wait::unknown && has(entry, "waited_for")) {
    refuse(entry, "waited_for");
  }
  const bool has_cause = has(entry, "cause");
  return {.start = value_at<nanoseconds>(entry, "start_ns"),
          .length = value_at<nanoseconds>(entry, "stall_ns"),
          .cpu_wait = value_or<nanoseconds>(entry, "cpu_wait_ns"),
          .waited_for = has_cause ? Wait::lock : waited_for,
          .process = value_or<int>(entry, "pid"),
          .cause = has_cause ? std::optional(call_from(entry["cause"])) : std::nullopt};
}

Observation observation_from(const json& document) {
  if (const json& format = document.at(format_key); format != "1" && format != 1) {
    throw support::InputError("its format is newer than this vmcost reads; upgrade vmcost");
  }
  Observation seen{.command = value_or<Words>(document, "command"),
                   .allocator = value_or<std::string>(document, "allocator"),
                   .ending = value_or<std::string>(document, "ending"),
                   .elapsed = value_or<nanoseconds>(document, "elapsed_ns"),
                   .above = value_or<nanoseconds>(document, "above_ns", default_above),
                   .processes = value_or<std::uint64_t>(document, "processes", 1),
                   .bystanders = value_or<std::uint64_t>(document, "bystanders", 1),
                   .dropped_stalls = value_or<std::uint64_t>(document, "dropped_stalls"),
                   .dropped_calls = value_or<std::uint64_t>(document, "dropped_calls"),
                   .dropped_waits = value_or<std::uint64_t>(document, "dropped_waits"),
                   .unseen = value_or<Words>(document, "unseen")};
  std::ranges::transform(value_at<json::array_t>(document, "stalls"), std::back_inserter(seen.stalls), stall_from);
  std::ranges::transform(value_at<json::array_t>(document, "calls"), std::back_inserter(seen.calls), call_from);
  return seen;
}

ordered_json json_of(const Observation& seen) {
  return {{format_key, "1"},
          {"command", seen.command},
          {"allocator", seen.allocator},
          {"ending", seen.ending},
          {"elapsed_ns", seen.elapsed.count()},
          {"above_ns", seen.above.count()},
          {"processes", seen.processes},
          {"bystanders", seen.bystanders},
          {"unseen", seen.unseen},
          {"dropped_stalls", seen.dropped_stalls},
          {"dropped_calls", seen.dropped_calls},
          {"dropped_waits", seen.dropped_waits},
          {"stalls", entries_for(seen.stalls)},
          {"calls", entries_for(seen.calls)}};
}

}  // namespace

std::string to_json(const Observation& seen) {
  return json_of(seen).dump(1, ' ', false, json::error_handler_t::replace) + '\n';
}

std::optional<Observation> read_observation(const std::filesystem::path& file) {
  // A pipe can be read only once, and is left for the reader of results.
  if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) {
    return std::nullopt;
  }
  const json document = tool::read_document(file);
  try {
    return document.contains(format_key) ? std::optional(observation_from(document)) : std::nullopt;
  } catch (const support::InputError& error) {
    throw support::InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

}  // namespace vmcost::watch
