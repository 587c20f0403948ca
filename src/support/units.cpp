#include "support/units.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <span>

#include <fmt/format.h>

#include "os/words.hpp"
#include "support/exit_code.hpp"

namespace vmcost::support {
namespace {

__extension__ using Wide = unsigned __int128;

struct Unit {
  std::string_view name;
  std::uint64_t scale;
};

constexpr std::array<Unit, 6> size_units{{{"B", 1},
                                          {"KiB", 1ULL << 10},
                                          {"MiB", 1ULL << 20},
                                          {"GiB", 1ULL << 30},
                                          {"TiB", 1ULL << 40},
                                          {"PiB", 1ULL << 50}}};
constexpr std::array<Unit, 4> time_units{{{"ns", 1}, {"us", 1'000}, {"ms", 1'000'000}, {"s", 1'000'000'000}}};
constexpr std::array<Unit, 4> other_time_units{
    {{"µs", 1'000}, {"m", 60'000'000'000}, {"min", 60'000'000'000}, {"h", 3'600'000'000'000}}};

/// A decimal number kept exact, as `digits / divisor`, and the text after it.
struct Quantity {
  Wide digits = 0;
  Wide divisor = 1;
  std::string unit;
};

[[noreturn]] void too_large(std::string_view text) { throw InputError(fmt::format("'{}' is too large", text)); }

std::optional<Quantity> read_quantity(std::string_view text) {
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  if (std::ranges::count(number, '.') > 1 || number.find_first_not_of('.') == std::string_view::npos) {
    return std::nullopt;
  }
  constexpr std::uint64_t finest = 1'000'000'000'000'000'000;
  Quantity quantity;
  bool fraction = false;
  for (const char c : number) {
    const Wide digits = (quantity.digits * 10) + static_cast<unsigned>(c - '0');
    const bool fits = digits <= std::numeric_limits<std::uint64_t>::max();
    if (c == '.') {
      fraction = true;
    } else if (fits && quantity.divisor < finest) {
      quantity.digits = digits;
      quantity.divisor *= fraction ? 10U : 1U;
    } else if (fraction) {
      break;
    } else {
      too_large(text);
    }
  }
  std::string_view unit = text.substr(number.size());
  if (unit.size() > 1 && unit.front() == ' ') {
    unit.remove_prefix(1);
  }
  quantity.unit = detail::lower_case(unit);
  return quantity;
}

std::uint64_t scaled(const Quantity& quantity, std::uint64_t scale, std::uint64_t most, std::string_view text) {
  const Wide value = quantity.digits * scale / quantity.divisor;
  if (value > most) {
    too_large(text);
  }
  return static_cast<std::uint64_t>(value);
}

std::optional<std::uint64_t> size_scale(const std::string& typed) {
  for (const Unit& unit : size_units) {
    const std::string name = detail::lower_case(unit.name);
    if (typed.empty() || typed == name || typed == name.substr(0, 1) ||
        (unit.scale > 1 && typed == name.substr(0, 1) + "b")) {
      return unit.scale;
    }
  }
  return std::nullopt;
}

std::optional<std::uint64_t> time_scale(const Quantity& quantity) {
  if (quantity.unit.empty() && quantity.digits == 0) {
    return 1;
  }
  for (const auto& units : {time_units, other_time_units}) {
    if (const auto* unit = std::ranges::find(units, quantity.unit, &Unit::name); unit != units.end()) {
      return unit->scale;
    }
  }
  return std::nullopt;
}

std::string exact(std::uint64_t value, std::span<const Unit> units) {
  Unit best = units.front();
  for (const Unit& unit : units) {
    if (value != 0 && value % unit.scale == 0) {
      best = unit;
    }
  }
  return fmt::format("{}{}", value / best.scale, best.name);
}

std::string readable(double value, std::span<const Unit> units) {
  Unit best = units.front();
  for (const Unit& unit : units) {
    // Move up as soon as rounding would print a whole larger unit.
    if (std::abs(value) >= 0.9995 * static_cast<double>(unit.scale)) {
      best = unit;
    }
  }
  const double shown = value / static_cast<double>(best.scale);
  const double magnitude = std::abs(shown);
  int decimals = magnitude < 9.995 ? 2 : 1;
  if (magnitude >= 99.95 || magnitude == 0 || best.name == "B") {
    decimals = 0;
  }
  return fmt::format("{:.{}f} {}", shown, decimals, best.name);
}

}  // namespace

std::uint64_t parse_size(std::string_view text) {
  if (const auto quantity = read_quantity(text)) {
    if (const auto scale = size_scale(quantity->unit)) {
      return scaled(*quantity, *scale, std::numeric_limits<std::uint64_t>::max(), text);
    }
  }
  throw InputError(fmt::format("'{}' is not a size; write it like 64MiB, 64M, 1.5G or 4096", text));
}

std::chrono::nanoseconds parse_duration(std::string_view text) {
  if (const auto quantity = read_quantity(text)) {
    if (const auto scale = time_scale(*quantity)) {
      return std::chrono::nanoseconds(scaled(*quantity, *scale, std::numeric_limits<std::int64_t>::max(), text));
    }
  }
  throw InputError(fmt::format("'{}' is not a duration; write it like 100us, 5ms, 60s or 2min", text));
}

std::uint64_t parse_count(std::string_view text) {
  const auto quantity = read_quantity(text);
  if (!quantity || !quantity->unit.empty() || text.find('.') != std::string_view::npos) {
    throw InputError(fmt::format("'{}' is not a whole number", text));
  }
  return static_cast<std::uint64_t>(quantity->digits);
}

std::string exact_size(std::uint64_t bytes) { return exact(bytes, size_units); }

std::string exact_duration(std::chrono::nanoseconds duration) {
  return exact(static_cast<std::uint64_t>(duration.count()), time_units);
}

std::string readable_size(double bytes) { return readable(bytes, size_units); }

std::string readable_time(double nanoseconds) { return readable(nanoseconds, time_units); }

}  // namespace vmcost::support
