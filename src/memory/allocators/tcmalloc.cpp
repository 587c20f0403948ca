// The tcmalloc of gperftools.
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

// It neither lists its options nor complains, but it can only read a variable whose name it contains.
OptionReview review(const AllocatorOptions& /*options*/, std::string_view library) {
  OptionReview result{.known = std::vector<std::string>()};
  for (const std::string_view text : fields(library, {"\0", 1})) {
    if (text.starts_with("TCMALLOC_")) {
      result.known->push_back(lower_case(text.substr(prefix.size())));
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
      .read_options = [](const Environment& environment) { return read_prefixed(environment, prefix); },
      .write_options = [](const AllocatorOptions& options,
                          Environment& environment) { write_prefixed(options, environment, prefix); },
      .evidence = Evidence::library_file,
      .review = review,
  };
}

}  // namespace vmcost::detail
