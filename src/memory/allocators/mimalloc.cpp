#include <algorithm>
#include <map>

#include "memory/allocators/kind.hpp"
#include "os/words.hpp"

namespace vmcost::detail {
namespace {

constexpr std::string_view prefix = "mimalloc_";

// The number has grown digits: 209 is 2.0.9, 3208 is 3.2.8 and 30403 is 3.4.3.
std::string version(const LoadedObject& mimalloc) {
  const int number = required_function<int()>(mimalloc, "mi_version")();
  const int patches = number < 1000 ? 10 : 100;
  const int minors = number < 10000 ? 10 : 100;
  return std::to_string(number / patches / minors) + '.' + std::to_string(number / patches % minors) + '.' +
         std::to_string(number % patches);
}

/// Up to 2.0.9 a huge block has a mapping of its own. Later versions take what fits from arenas of 1 GiB, which they
/// purge after a delay.
GivesBack release_rule(const LoadedObject& mimalloc) {
  return required_function<int()>(mimalloc, "mi_version")() <= 209 ? gives_back_from<17> : gives_back_from<1024>;
}

struct Listed {
  std::string_view value;
  /// A size, which is written in bytes or with a unit, and listed in KiB.
  bool in_kibibytes = false;
};

/// The options in force, each also under any older name by which it was set. An unknown option is ignored in silence.
std::map<std::string_view, Listed> listing_in(std::string_view messages) {
  std::map<std::string_view, Listed> listing;
  const auto lines = fields(messages, "\n");
  for (const std::string_view line : lines) {  // option 'arena_reserve': 2 KiB
    const auto parts = fields(line, "'");
    if (parts.size() == 3 && parts[0].ends_with("option ") && !parts[1].starts_with("deprecated_")) {
      listing[parts[1]] = {fields(parts[2], ": ").at(0), parts[2].ends_with("KiB") || parts[1] == "reserve_os_memory"};
    }
  }
  for (const std::string_view line : lines) {  // option "mimalloc_old" is deprecated -- use "mimalloc_new" instead.
    const auto parts = fields(line, "\"");
    if (parts.size() == 5 && parts[2].starts_with(" is deprecated")) {
      if (const auto today = listing.find(parts[3].substr(prefix.size())); today != listing.end()) {
        listing[parts[1].substr(prefix.size())] = today->second;
      }
    }
  }
  return listing;
}

std::optional<std::uint64_t> kibibytes(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto count = to_number(text.substr(0, digits));
  const std::size_t unit = digits < text.size() ? std::string_view("kmgt").find(text[digits]) : std::string_view::npos;
  if (!count) {
    return std::nullopt;
  }
  return unit == std::string_view::npos ? (*count + 1023) / 1024 : *count << (10 * unit);
}

/// mimalloc itself takes any part of these words for the whole, so that `n`, which is in `on`, turns an option on.
std::optional<std::uint64_t> meaning_of(const std::string& written, bool in_kibibytes) {
  const std::string word = lower_case(written);
  if (word == "true" || word == "yes" || word == "on" || word == "t" || word == "y") {
    return 1;
  }
  if (word == "false" || word == "no" || word == "off" || word == "f") {
    return 0;
  }
  return in_kibibytes ? kibibytes(word) : written_number(word);
}

OptionReview review(const AllocatorOptions& options, std::string_view messages) {
  OptionReview result{.known = std::vector<std::string>()};
  for (const auto& [name, listed] : listing_in(messages)) {
    const auto option = options.find(result.known->emplace_back(name));
    if (option == options.end()) {
      continue;
    }
    const auto wanted = meaning_of(option->second, listed.in_kibibytes);
    // The trial has a `verbose` of its own.
    if (!wanted || (name != "verbose" && wanted != written_number(listed.value))) {
      result.complaint = misread(name, option->second, listed.value) + "; it takes a number, true or false";
    }
  }
  for (const std::string_view line : fields(messages, "\n")) {
    if (line.find("invalid value") != std::string_view::npos ||
        line.find("failed to reserve") != std::string_view::npos) {
      result.complaint = line;
    }
  }
  return result;
}

}  // namespace

AllocatorKind mimalloc_kind() {
  return {
      .name = "mimalloc",
      .marker = "mi_version",
      .file_names = {"libmimalloc.so.3", "libmimalloc.so.2", "libmimalloc.so"},
      .debian_package = "libmimalloc-dev",
      .version = version,
      .purge = [](const LoadedObject& mimalloc) { required_function<void(bool)>(mimalloc, "mi_collect")(true); },
      .release_rule = release_rule,
      .read_options = [](const Environment& environment) { return read_prefixed(environment, prefix); },
      .write_options = [](const AllocatorOptions& options,
                          Environment& environment) { write_prefixed(options, environment, prefix); },
      .evidence = Evidence::messages,
      .prepare_trial = [](AllocatorOptions& options) { options["verbose"] = "1"; },
      .review = review,
  };
}

}  // namespace vmcost::detail
