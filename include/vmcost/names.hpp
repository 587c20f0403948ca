// Each choice that the library offers is an enum with one table of names, which parsing, help and listings follow.
// The table is found as `names(Enum{})`, beside the enum.
#pragma once

#include <optional>
#include <string_view>

namespace vmcost {

template <class Enum>
struct Named {
  Enum value;
  std::string_view name;
  std::string_view summary;
};

template <class Enum>
concept NamedEnum = requires { names(Enum{}); };

template <NamedEnum Enum>
constexpr std::string_view name_of(Enum value) {
  for (const Named<Enum>& entry : names(Enum{})) {
    if (entry.value == value) {
      return entry.name;
    }
  }
  return {};
}

template <NamedEnum Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
  for (const Named<Enum>& entry : names(Enum{})) {
    if (entry.name == name) {
      return entry.value;
    }
  }
  return std::nullopt;
}

}  // namespace vmcost
