#include <cstring>
#include <filesystem>
#include <limits>
#include <map>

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

constexpr const char* marker = "gnu_get_libc_version";

std::string version(const LoadedObject& libc) { return required_function<const char*()>(libc, marker)(); }

bool is_at_least(const char* release) {
  const auto libc = LoadedObject::defining(marker);
  return libc && strverscmp(version(*libc).c_str(), release) >= 0;
}

/// The loader lists what it has parsed, but malloc applies further limits of its own, and in silence. These are the
/// limits of malloc.c on a 64-bit machine.
std::string malloc_objection(const std::string& name, std::uint64_t value) {
  const std::map<std::string, std::uint64_t> largest{
      {"tcache_max", is_at_least("2.42") ? 4 << 20 : 1032},
      {"tcache_count", 65535},
      {"mxfast", 160},
      {"mmap_threshold", is_at_least("2.35") ? std::numeric_limits<std::uint64_t>::max() : 32 << 20},
      {"top_pad", std::numeric_limits<std::ptrdiff_t>::max()}};
  if (const auto limit = largest.find(name); limit != largest.end() && value > limit->second) {
    return name + " takes effect only up to " + std::to_string(limit->second);
  }
  if (name == "check" && value != 0 && is_at_least("2.34")) {
    return "check has an effect only in libc_malloc_debug.so";
  }
  std::error_code no_sysfs;
  const std::string pool = "/sys/kernel/mm/hugepages/hugepages-" + std::to_string(value / 1024) + "kB";
  if (name == "hugetlb" && value > 2 && (value % 1024 != 0 || !std::filesystem::exists(pool, no_sysfs))) {
    return "hugetlb takes 0, 1, 2, or the size in bytes of a huge page that this kernel has";
  }
  return "";
}

// The loader reads `1G` as 1 and `010` as 8, and ignores what is out of range. -1 is the usual way to say "no limit".
std::string objection(const std::string& name, const std::string& written, std::string_view listed) {
  const auto value = written_number(written);
  if (!value || value != written_number(listed) || (written.starts_with('-') && written != "-1")) {
    return misread(name, written, std::to_string(written_number(listed).value_or(0))) +
           "; it takes a plain number within its range";
  }
  return malloc_objection(name, *value);
}

OptionReview review(const AllocatorOptions& options, std::string_view listing) {
  OptionReview result{.known = std::vector<std::string>()};
  for (const std::string_view line : fields(listing, "\n")) {
    const auto words = fields(line, ": ");
    if (!line.starts_with(prefix) || words.size() < 2) {
      continue;
    }
    const std::string& name = result.known->emplace_back(words[0].substr(prefix.size()));
    if (const auto option = options.find(name); option != options.end() && result.complaint.empty()) {
      result.complaint = objection(name, option->second, words[1]);
    }
  }
  return result;
}

/// The second bit of the word before a block says so. Every other block stays in a heap, of which only the top is ever
/// trimmed.
bool has_own_mapping(std::span<const std::byte> block) noexcept {
  std::size_t size_and_flags = 0;
  std::memcpy(&size_and_flags, block.data() - sizeof size_and_flags, sizeof size_and_flags);
  return (size_and_flags & 2U) != 0;
}

}  // namespace

AllocatorKind glibc_kind() {
  return {
      .name = "glibc",
      .marker = marker,
      .file_names = {"libc.so.6"},
      .debian_package = "libc6",
      .version = version,
      .purge = [](const LoadedObject& libc) { required_function<int(std::size_t)>(libc, "malloc_trim")(0); },
      .release_rule = [](const LoadedObject& /*libc*/) -> GivesBack { return has_own_mapping; },
      .read_options = read_options,
      .write_options = write_options,
      .evidence = Evidence::tunables,
      .review = review,
  };
}

}  // namespace vmcost::detail
