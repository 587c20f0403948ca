#include "preload/release/environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "preload/release/room.hpp"

namespace vmcost::preload {
namespace {

/// Leaves `value` alone if the variable is unset or empty.
template <class Value, class Parse>
bool read_variable(const char* name, Parse parse, const char* expected, Value& value) {
  const char* const text = std::getenv(name);
  if (text == nullptr || *text == '\0') {
    return true;
  }
  const std::optional<Value> parsed = parse(text);
  if (!parsed) {
    const auto shown = std::ranges::find_if(text, text + strnlen(text, 60), [](unsigned char c) { return c < ' '; });
    std::array<char, 256> line{};
    const int length =
        std::snprintf(line.data(), line.size(), "vmcost: %s must be %s, not '%.*s', so memory is released directly.\n",
                      name, expected, static_cast<int>(shown - text), text);
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), static_cast<std::size_t>(length));
  }
  value = parsed.value_or(value);
  return parsed.has_value();
}

}  // namespace

Settings read_environment() noexcept {
  constexpr const char* size = "a size above zero, such as 64MiB";
  Settings settings;
  if (!read_variable(strategy_variable, parse_strategy, "deferred or purge_first", settings.strategy) ||
      !read_variable(above_variable, parse_bytes, size, settings.above_bytes) ||
      !read_variable(limit_variable, parse_bytes, size, settings.limit_bytes)) {
    return {.strategy = Strategy::direct, .above_bytes = SIZE_MAX};
  }
  if (settings.strategy == Strategy::deferred && settings.limit_bytes == 0) {
    settings.limit_bytes = usable_memory() / 4;
  }
  return settings;
}

}  // namespace vmcost::preload
