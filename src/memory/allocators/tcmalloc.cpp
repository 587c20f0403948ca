// The tcmalloc of gperftools.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "memory/allocators/kind.hpp"
#include "os/words.hpp"

namespace vmcost::detail {
namespace {

constexpr std::string_view prefix = "tcmalloc_";

std::string version(const LoadedObject& tcmalloc) {
  using Version = const char*(int*, int*, const char**);
  const auto words = fields(required_function<Version>(tcmalloc, "tc_version")(nullptr, nullptr, nullptr));
  return std::string(words.empty() ? "" : words.back());
}

// tcmalloc neither lists its options nor complains, so what follows is read from the sources of 2.10 and 2.16.

struct Range {
  std::string_view option;
  std::uint64_t least = 0;
  std::uint64_t most = std::numeric_limits<int>::max();
};

/// A number is read up to its first letter, so that `1G` is 1, and is then clipped to its range.
constexpr auto numbers = std::to_array<Range>({
    {"max_total_thread_cache_bytes", 512 << 10, 1 << 30},
    {"large_alloc_report_threshold", 8 << 10, std::numeric_limits<std::int64_t>::max()},
    {"sample_parameter", 0, std::numeric_limits<std::int64_t>::max()},
    {"transfer_num_obj", 1},
    {"override_pagesize", 1},
    {"heap_limit_mb"},
    {"memfs_limit_mb"},
    {"devmem_start"},
    {"devmem_limit"},
    {"max_free_queue_size"},
});

/// A switch is on if its first character is t, y or 1, so that `on` and `2` turn it off.
constexpr std::string_view switches =
    "aggressive_decommit disable_memory_release skip_sbrk skip_mmap enable_sized_delete stacktrace_method_verbose "
    "memfs_abort_on_fail memfs_ignore_mmap_fail memfs_map_private memfs_disable_fallback trace reclaim_memory "
    "page_fence page_fence_never_reclaim page_fence_readable symbolize_stacktrace";

bool is_among(std::string_view word, std::string_view words) { return std::ranges::count(fields(words), word) > 0; }

bool is_rate(std::string_view text) {
  double rate = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), rate);
  return error == std::errc() && end == text.end() && std::isfinite(rate) && rate >= 0;
}

std::string objection(const std::string& name, const std::string& written) {
  if (const auto* range = std::ranges::find(numbers, name, &Range::option); range != numbers.end()) {
    if (const auto number = to_number(written); !number || *number < range->least || *number > range->most) {
      return name + " takes a plain number from " + std::to_string(range->least) + " to " + std::to_string(range->most);
    }
  }
  if (is_among(name, switches) && !is_among(lower_case(written), "true false yes no t f y n 1 0 off")) {
    return name + " takes true or false";
  }
  return name == "release_rate" && !is_rate(written) ? "release_rate takes a plain number such as 0, 1 or 2.5" : "";
}

// It can only read a variable whose name it contains.
OptionReview review(const AllocatorOptions& options, std::string_view library) {
  OptionReview result{.known = std::vector<std::string>()};
  for (const std::string_view text : fields(library, {"\0", 1})) {
    if (text.starts_with("TCMALLOC_")) {
      result.known->push_back(lower_case(text.substr(prefix.size())));
    }
  }
  for (const auto& [name, written] : options) {
    if (result.complaint.empty()) {
      result.complaint = objection(name, written);
    }
  }
  return result;
}

}  // namespace

AllocatorKind tcmalloc_kind() {
  return {
      .name = "tcmalloc",
      .marker = "tc_version",
      .file_names = {"libtcmalloc_minimal.so.4", "libtcmalloc.so.4"},
      .debian_package = "libtcmalloc-minimal4",
      .version = version,
      .purge =
          [](const LoadedObject& tcmalloc) {
            required_function<void()>(tcmalloc, "MallocExtension_ReleaseFreeMemory")();
          },
      .release_rule = [](const LoadedObject& /*tcmalloc*/) -> GivesBack { return never_gives_back; },
      .read_options = [](const Environment& environment) { return read_prefixed(environment, prefix); },
      .write_options = [](const AllocatorOptions& options,
                          Environment& environment) { write_prefixed(options, environment, prefix); },
      .evidence = Evidence::library_file,
      .review = review,
  };
}

}  // namespace vmcost::detail
