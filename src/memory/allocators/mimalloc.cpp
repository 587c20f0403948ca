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

// An unknown option is ignored in silence, so each must appear among those listed.
OptionReview review(const AllocatorOptions& /*options*/, std::string_view messages) {
  OptionReview result{.known = std::vector<std::string>()};
  for (const std::string_view line : fields(messages, "\n")) {
    const auto quoted = fields(line, "'");
    if (quoted.size() == 3 && quoted[0].ends_with("option ") && !quoted[1].starts_with("deprecated_")) {
      result.known->emplace_back(quoted[1]);
    } else if (line.find("invalid value") != std::string_view::npos) {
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
      .read_options = [](const Environment& environment) { return read_prefixed(environment, prefix); },
      .write_options = [](const AllocatorOptions& options,
                          Environment& environment) { write_prefixed(options, environment, prefix); },
      .evidence = Evidence::start_up_messages,
      .verbose_option = "verbose",
      .review = review,
  };
}

}  // namespace vmcost::detail
