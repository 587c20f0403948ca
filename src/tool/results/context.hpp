// Where, when and how a run was made.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vmcost::tool {

using Date = std::chrono::sys_time<std::chrono::microseconds>;

/// A file's `context`, without `skipped` and `traces`, which have their own places in the model.
struct Context {
  struct Value {
    std::string text;
    /// Whether `text` is the JSON of a number, boolean, array or object, and so is written without quotes.
    bool is_json = false;
  };

  std::map<std::string, Value, std::less<>> values;

  std::optional<std::string> find(std::string_view key) const;
  void set(std::string_view key, std::string text) { values[std::string(key)] = {std::move(text)}; }
  /// The recorded `date`. One without a zone, as old files have, is taken as UTC.
  std::optional<Date> time() const;
};

struct ContextChange {
  std::string key;
  /// Absent where that run does not record the key.
  std::optional<std::string> before;
  std::optional<std::string> after;
};

/// Whether the key differs between any two runs, as the date and the load do.
bool is_ever_changing(std::string_view key);

/// What differs between two environments, without the keys that are ever changing.
std::vector<ContextChange> context_changes(const Context& before, const Context& after);

}  // namespace vmcost::tool
