#include "memory/allocators/kind.hpp"
#include "os/words.hpp"

namespace vmcost::detail {
namespace {

constexpr std::string_view prefix = "glibc.malloc.";

ListVariable tunables() { return {"GLIBC_TUNABLES", ':', '='}; }

/// The older variables, which glibc still obeys.
const Environment& aliases() {
  static const Environment names{{"MALLOC_ARENA_MAX", "arena_max"}, {"MALLOC_ARENA_TEST", "arena_test"},
                                 {"MALLOC_MMAP_MAX_", "mmap_max"},  {"MALLOC_MMAP_THRESHOLD_", "mmap_threshold"},
                                 {"MALLOC_PERTURB_", "perturb"},    {"MALLOC_TRIM_THRESHOLD_", "trim_threshold"},
                                 {"MALLOC_TOP_PAD_", "top_pad"}};
  return names;
}

AllocatorOptions read_options(const Environment& environment) {
  AllocatorOptions options = read_prefixed(tunables().read(environment), prefix);
  for (const auto& [variable, option] : aliases()) {
    if (environment.contains(variable)) {
      options.emplace(option, environment.at(variable));
    }
  }
  return options;
}

void write_options(const AllocatorOptions& options, Environment& environment) {
  AllocatorOptions all = tunables().read(environment);
  std::erase_if(all, [](const auto& tunable) { return tunable.first.starts_with(prefix); });
  for (const auto& [option, value] : options) {
    all[std::string(prefix) + option] = value;
  }
  tunables().write(all, environment);
  std::erase_if(environment, [](const auto& variable) { return aliases().contains(variable.first); });
}

std::optional<std::uint64_t> c_number(std::string_view text) {
  return text.starts_with("0x") ? to_number(text.substr(2), 16) : to_number(text);
}

// glibc reads `1G` as 1 and ignores what is out of range, both in silence.
OptionReview review(const AllocatorOptions& options, std::string_view listing) {
  OptionReview result{.known = std::vector<std::string>()};
  for (const std::string_view line : fields(listing, "\n")) {
    const auto words = fields(line, ": ");
    if (!line.starts_with(prefix) || words.size() < 2) {
      continue;
    }
    const std::string& name = result.known->emplace_back(words[0].substr(prefix.size()));
    if (const auto option = options.find(name);
        option != options.end() && c_number(option->second) != c_number(words[1])) {
      result.complaint = name + " takes a plain number within its range, and would become " + std::string(line);
    }
  }
  return result;
}

}  // namespace

AllocatorKind glibc_kind() {
  return {
      .name = "glibc",
      .marker = "gnu_get_libc_version",
      .file_names = {"libc.so.6"},
      .debian_package = "libc6",
      .version = [](const LoadedObject& libc) -> std::string {
        return required_function<const char*()>(libc, "gnu_get_libc_version")();
      },
      .purge = [](const LoadedObject& libc) { required_function<int(std::size_t)>(libc, "malloc_trim")(0); },
      .read_options = read_options,
      .write_options = write_options,
      .evidence = Evidence::tunables,
      .review = review,
  };
}

}  // namespace vmcost::detail
