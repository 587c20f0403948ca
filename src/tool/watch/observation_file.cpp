#include "tool/watch/observation_file.hpp"

#include <concepts>
#include <cstdint>
#include <system_error>
#include <utility>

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

constexpr const char* format_key = "vmcost_watch_format";
constexpr bool required = true;

// Each key stands once, for writing and for reading.

void for_each_field(Call& call, const auto& field) {
  field("call", call.name, required);
  field("bytes", call.bytes);
  field("start_ns", call.start);
  field("duration_ns", call.duration, required);
  field("cpu_ns", call.cpu_time);
  field("stall_ns", call.stall);
  field("pid", call.process);
  field("thread", call.thread, required);
  field("allocator", call.allocator);
  field("by_allocator", call.by_allocator);
  field("huge_pages_off", call.huge_pages_off);
  field("one_thread", call.one_thread);
  field("has_release", call.has_release);
  field("release_stood_aside", call.release_stood_aside);
  field("stack", call.stack, required);
}

void for_each_field(Stall& stall, const auto& field) {
  field("start_ns", stall.start, required);
  field("stall_ns", stall.length, required);
  field("waited_for", stall.waited_for);
  field("cpu_wait_ns", stall.cpu_wait);
  field("pid", stall.process);
  field("cause", stall.cause);
}

void for_each_field(Observation& seen, const auto& field) {
  field("command", seen.command);
  field("allocator", seen.allocator);
  field("ending", seen.ending);
  field("elapsed_ns", seen.elapsed);
  field("above_ns", seen.above);
  field("processes", seen.processes);
  field("bystanders", seen.bystanders);
  field("unseen", seen.unseen);
  field("dropped_stalls", seen.dropped_stalls);
  field("dropped_calls", seen.dropped_calls);
  field("dropped_waits", seen.dropped_waits);
  field("stalls", seen.stalls, required);
  field("calls", seen.calls, required);
}

template <class Value>
concept Entry = std::same_as<Value, Call> || std::same_as<Value, Stall> || std::same_as<Value, Observation>;

template <class Value>
ordered_json written(Value& value) {
  if constexpr (Entry<Value>) {
    ordered_json entry;
    for_each_field(value,
                   [&](const char* key, auto& field, bool /*is_required*/ = false) { entry[key] = written(field); });
    return entry;
  } else if constexpr (requires { value.has_value(); }) {
    return value ? written(*value) : nullptr;
  } else if constexpr (requires { requires Entry<typename Value::value_type>; }) {
    ordered_json entries = ordered_json::array();
    for (auto& event : value) {
      entries.push_back(written(event));
    }
    return entries;
  } else if constexpr (std::same_as<Value, nanoseconds>) {
    return value.count();
  } else {
    return value;
  }
}

template <Entry Value>
void read_fields(const json& entry, Value& value);

/// False for what `vmcost watch` never writes.
template <class Value>
bool read(const json& source, Value& value) try {
  if constexpr (Entry<Value>) {
    read_fields(source, value);
  } else if constexpr (requires { value.has_value(); }) {
    return read(source, value.emplace(typename Value::value_type()));
  } else if constexpr (requires { requires Entry<typename Value::value_type>; }) {
    for (const json& entry : source.get_ref<const json::array_t&>()) {
      read_fields(entry, value.emplace_back());
    }
  } else if (source.is_number() && (source < 0 || (std::same_as<Value, nanoseconds> && source > 1e17))) {
    return false;  // That is three years: longer than any watch, and short enough that a few can be added up.
  } else if constexpr (std::same_as<Value, nanoseconds>) {
    value = nanoseconds(source.get<std::int64_t>());
  } else {
    return json(source.get_to(value)) == source;
  }
  return true;
} catch (const json::exception&) {
  return false;
}

template <Entry Value>
void read_fields(const json& entry, Value& value) {
  for_each_field(value, [&](const char* key, auto& field, bool is_required = false) {
    if (!entry.contains(key) || entry[key].is_null()) {
      if (is_required) {
        throw support::InputError(fmt::format("\"{}\" is missing", key));
      }
    } else if (!read(entry[key], field)) {
      throw support::InputError(
          fmt::format("\"{}\" is {:.60}, which 'vmcost watch' never writes", key, entry[key].dump()));
    }
  });
}

Observation observation_from(const json& document) {
  if (const json& format = document.at(format_key); format != "1" && format != 1) {
    throw support::InputError("its format is newer than this vmcost reads; upgrade vmcost");
  }
  Observation seen{.above = default_above, .processes = 1, .bystanders = 1};
  read_fields(document, seen);
  return seen;
}

}  // namespace

std::string to_json(Observation seen) {
  ordered_json document{{format_key, "1"}};
  document.update(written(seen));
  return document.dump(1, ' ', false, json::error_handler_t::replace) + '\n';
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
