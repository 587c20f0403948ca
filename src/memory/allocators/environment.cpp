#include "memory/allocators/environment.hpp"

#include <unistd.h>

#include <algorithm>

#include "os/words.hpp"

namespace vmcost::detail {
namespace {

std::pair<std::string, std::string> cut_at(std::string_view text, char separator) {
  const std::size_t at = std::min(text.find(separator), text.size());
  return {std::string(text.substr(0, at)), std::string(text.substr(std::min(at + 1, text.size())))};
}

}  // namespace

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    environment.insert(cut_at(*entry, '='));
  }
  return environment;
}

AllocatorOptions read_prefixed(const Environment& environment, std::string_view prefix) {
  AllocatorOptions options;
  for (const auto& [name, value] : environment) {
    if (const std::string lower = lower_case(name); lower.starts_with(prefix)) {
      options[lower.substr(prefix.size())] = value;
    }
  }
  return options;
}

void write_prefixed(const AllocatorOptions& options, Environment& environment, std::string_view prefix) {
  std::erase_if(environment, [&](const auto& variable) { return lower_case(variable.first).starts_with(prefix); });
  for (const auto& [name, value] : options) {
    environment[upper_case(std::string(prefix) + name)] = value;
  }
}

AllocatorOptions ListVariable::read(const Environment& environment) const {
  AllocatorOptions options;
  if (const auto variable = environment.find(name); variable != environment.end()) {
    for (const std::string_view entry : fields(variable->second, {&between_options, 1})) {
      const auto [option, value] = cut_at(entry, before_value);
      options[option] = value;
    }
  }
  return options;
}

void ListVariable::write(const AllocatorOptions& options, Environment& environment) const {
  environment.erase(name);
  for (const auto& [option, value] : options) {
    std::string& list = environment[name];
    list.append(list.empty() ? 0 : 1, between_options).append(option).append(1, before_value).append(value);
  }
}

}  // namespace vmcost::detail
