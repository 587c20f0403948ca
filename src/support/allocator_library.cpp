#include "support/allocator_library.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "os/file.hpp"
#include "support/exit_code.hpp"
#include "support/loader.hpp"
#include "support/output_file.hpp"
#include "support/program_file.hpp"
#include "support/release_setup.hpp"
#include "support/text.hpp"

namespace vmcost::support {
namespace {

namespace fs = std::filesystem;
using detail::AllocatorKind;

fs::path find_file(const std::string& library) {
  std::vector<std::string> names;
  for (const AllocatorKind& kind : detail::allocator_kinds()) {
    names.emplace_back(kind.name);
    if (kind.name != library) {
      continue;
    }
    for (const std::string_view file_name : kind.file_names) {
      if (const auto path = find_preload(file_name)) {
        return fs::canonical(*path);
      }
    }
    throw InputError(
        fmt::format("{} is not installed: the loader finds none of {}. Install it (Debian: {}) or give its path",
                    library, fmt::join(kind.file_names, ", "), kind.debian_package));
  }
  std::error_code error;
  fs::path path = fs::canonical(library, error);
  if (error && library.find_first_of("/.") == std::string::npos) {
    throw InputError(fmt::format("unknown allocator '{}'; {}", library, suggest(library, names)));
  }
  if (error) {
    throw InputError(fmt::format("cannot open the allocator '{}': {}", library, error.message()));
  }
  return path;
}

std::string gather_evidence(const AllocatorSpec& spec, const AllocatorLibrary& library,
                            detail::Environment& environment) {
  const AllocatorKind& kind = *library.kind;
  if (kind.evidence == detail::Evidence::library_file) {
    return detail::File::for_reading(library.file).contents().value_or("");
  }
  AllocatorOptions options = spec.options;
  if (kind.prepare_trial != nullptr) {
    kind.prepare_trial(options);
  }
  kind.write_options(options, environment);
  std::vector<std::string> words{trivial_program};
  if (const auto loader = detail::LoadedObject::dynamic_loader();
      loader && kind.evidence == detail::Evidence::tunables) {
    words = {loader->path(), "--list-tunables"};
  }
  const ProcessResult trial = run_trial({.argv = words, .environment = changes_for(environment)});
  if (!trial.succeeded()) {
    throw InputError(
        fmt::format("cannot confirm the options of '{}': a trial {}\n{}", spec.text, trial.ending(), trial.err));
  }
  return trial.out + trial.err;
}

}  // namespace

AllocatorLibrary find_allocator(const std::string& name_or_path) {
  const fs::path file = find_file(name_or_path);
  protect_input(file);
  if (file.filename() == detail::release_library) {
    throw InputError(
        fmt::format("'{}' is no allocator, but stands in front of one; write glibc:release=deferred", file.string()));
  }
  const std::optional<ElfFile> elf = read_elf(file);
  if (!elf) {
    throw InputError(fmt::format("'{}' is not a readable shared library for this machine", file.string()));
  }
  const auto defines = [&](const char* symbol) { return elf->exports.contains(symbol); };
  const bool needs_adapter = defines("mi_malloc") && !defines("malloc");
  if ((!defines("malloc") || !defines("free")) && !needs_adapter) {
    throw InputError(fmt::format("'{}' is no allocator: it does not define malloc and free", file.string()));
  }
  const auto& kinds = detail::allocator_kinds();
  const auto kind = std::ranges::find_if(kinds, defines, &AllocatorKind::marker);
  return {file, kind == kinds.end() ? nullptr : &*kind, needs_adapter};
}

void check_options(const AllocatorSpec& spec, const AllocatorLibrary& library, detail::Environment environment) {
  if (spec.options.empty()) {
    return;
  }
  if (library.kind == nullptr) {
    throw InputError(
        fmt::format("no way is known to give options to '{}'; set its variables in the environment", spec.library));
  }
  const AllocatorKind& kind = *library.kind;
  const detail::OptionReview review = kind.review(spec.options, gather_evidence(spec, library, environment));
  for (const auto& [option, value] : spec.options) {
    if (review.known && std::ranges::count(*review.known, option) == 0) {
      std::vector<std::string> names = *review.known;
      std::ranges::transform(release_options, std::back_inserter(names), &ReleaseOption::name);
      throw InputError(fmt::format("this {} has no option '{}'; {}", kind.name, option, suggest(option, names)));
    }
  }
  if (!review.complaint.empty()) {
    throw InputError(fmt::format("'{}' would not take effect as written: {}", spec.text, review.complaint));
  }
}

}  // namespace vmcost::support
