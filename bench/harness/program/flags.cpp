#include "harness/program/flags.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

#include <fmt/format.h>

#include "os/words.hpp"
#include "support/exit_code.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace vmcost::bench {
namespace {

using support::InputError;
using Text = const std::string&;

struct Flag {
  std::string_view name;
  /// Empty for a switch.
  std::string_view value;
  /// Empty for one of Google Benchmark's, which its own help lists.
  std::string_view help;
  void (*apply)(Flags&, Text);
  bool bears_on_measurement = false;
};

std::size_t index_among(Text word, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, word);
  if (found == choices.end()) {
    throw InputError(fmt::format("unknown value '{}'; {}", word, support::suggest(word, choices)));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

Format format_named(Text word) { return static_cast<Format>(index_among(word, {"console", "json", "csv"})); }

bool is_on(Text word) {
  return index_among(detail::lower_case(word), {"false", "true", "0", "1", "no", "yes", "off", "on"}) % 2 == 1;
}

std::size_t positive_count(std::string_view text) {
  const std::uint64_t count = support::parse_count(text);
  if (count == 0) {
    throw InputError("it must be at least 1");
  }
  return count;
}

/// Google Benchmark 1.7 wants plain seconds and later versions want a unit. Both are taken.
std::chrono::nanoseconds seconds_or_duration(Text text) {
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (error == std::errc() && *end == '\0' && seconds >= 0 && seconds < 1e9) {
    return std::chrono::round<std::chrono::nanoseconds>(std::chrono::duration<double>(seconds));
  }
  return support::parse_duration(text);
}

void set_min_time(Flags& flags, Text text) {
  const bool counted = text.ends_with('x');
  flags.sampling.samples = counted ? std::optional(positive_count(text.substr(0, text.size() - 1))) : std::nullopt;
  flags.sampling.time = counted ? std::nullopt : std::optional(seconds_or_duration(text));
}

constexpr auto known_flags = std::to_array<Flag>({
    {"--allocator", "SPEC", "glibc, jemalloc, mimalloc, tcmalloc or a path, then any :option=value",
     [](Flags& flags, Text text) { flags.allocator = text; }, true},
    {"--profile", "quick|full", "the cases that tell the story (default), or wide sweeps",
     [](Flags& flags, Text text) { flags.request.full = index_among(text, {"quick", "full"}) == 1; }},
    {"--set", "AXIS=V[,V...]", "replace an axis's values in the profile's cases",
     [](Flags& flags, Text text) { flags.request.settings.push_back(parse_setting(text)); }},
    {"--case", "NAME", "run this very case, in a profile or not; may be repeated",
     [](Flags& flags, Text text) { flags.request.case_names.push_back(text); }},
    {"--memory-limit", "SIZE", "skip cases that need more; by default 3/4 of what is available",
     [](Flags& flags, Text text) { flags.memory_limit = support::parse_size(text); }, true},
    {"--describe", "", "print the questions and the selected cases as JSON, and run nothing",
     [](Flags& flags, Text text) { flags.describe = is_on(text); }},
    {"--version", "", "print the version", [](Flags& flags, Text text) { flags.version = is_on(text); }},
    {"--help", "", "print this", [](Flags& flags, Text text) { flags.help = is_on(text); }},
    {"--benchmark_filter", "RE", "", [](Flags& flags, Text text) { flags.request.filter = text; }},
    {"--benchmark_list_tests", "", "", [](Flags& flags, Text text) { flags.list = is_on(text); }},
    {"--benchmark_min_time", "TIME", "", set_min_time, true},
    {"--benchmark_min_warmup_time", "TIME", "",
     [](Flags& flags, Text text) { flags.sampling.warm_up = seconds_or_duration(text); }, true},
    {"--benchmark_repetitions", "N", "",
     [](Flags& flags, Text text) {
       flags.others.push_back(fmt::format("--benchmark_repetitions={}", positive_count(text)));
     }},
    {"--benchmark_format", "FORMAT", "", [](Flags& flags, Text text) { flags.display_format = format_named(text); }},
    {"--benchmark_out", "FILE", "", [](Flags& flags, Text text) { flags.file = text; }},
    {"--benchmark_out_format", "FORMAT", "", [](Flags& flags, Text text) { flags.file_format = format_named(text); }},
});

void apply(const Flag& flag, Flags& flags, Text value) {
  try {
    flag.apply(flags, value);
    if (flag.bears_on_measurement) {
      flags.of_measurement.push_back(fmt::format("{}={}", flag.name, value));
    }
  } catch (const InputError& error) {
    const std::string_view reason = error.what();
    throw InputError(reason.starts_with(flag.name) ? std::string(reason) : fmt::format("{}: {}", flag.name, reason));
  }
}

}  // namespace

Flags parse_flags(const std::vector<std::string>& arguments) {
  Flags flags;
  for (const Flag& flag : known_flags) {
    if (const char* value =
            flag.help.empty() ? std::getenv(detail::upper_case(flag.name.substr(2)).c_str()) : nullptr) {
      apply(flag, flags, value);
    }
  }
  for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
    const std::size_t equals = argument->find('=');
    const std::string name = *argument == "-h" ? "--help" : argument->substr(0, equals);
    const auto* flag = std::ranges::find(known_flags, name, &Flag::name);
    if (flag == known_flags.end()) {
      flags.others.push_back(*argument);
    } else if (equals != std::string::npos) {
      apply(*flag, flags, argument->substr(equals + 1));
    } else if (flag->value.empty()) {
      apply(*flag, flags, "true");
    } else if (++argument != arguments.end()) {
      apply(*flag, flags, *argument);
    } else {
      throw InputError(fmt::format("{} needs a value: {}", name, flag->value));
    }
  }
  if (!flags.request.case_names.empty() && !flags.request.settings.empty()) {
    throw InputError("--case names every value itself, so --set cannot go with it");
  }
  return flags;
}

std::string flags_help() {
  std::string help;
  for (const Flag& flag : known_flags) {
    if (!flag.help.empty()) {
      help += fmt::format("  {:<22}{}\n", fmt::format("{} {}", flag.name, flag.value), flag.help);
    }
  }
  return help;
}

void reject_argument(const std::string& argument) {
  std::vector<std::string> names(known_flags.size());
  std::ranges::transform(known_flags, names.begin(), &Flag::name);
  const std::string hint = support::suggest(argument.substr(0, argument.find('=')), names);
  throw InputError(
      fmt::format("unknown flag or bad value '{}'; {}", argument, hint.ends_with('?') ? hint : "see --help"));
}

}  // namespace vmcost::bench
