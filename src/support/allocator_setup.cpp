#include "support/allocator_setup.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "memory/allocators/kind.hpp"
#include "os/file.hpp"
#include "os/words.hpp"
#include "support/elf_exports.hpp"
#include "support/exit_code.hpp"
#include "support/own_files.hpp"
#include "support/text.hpp"

namespace vmcost::support {
namespace {

namespace fs = std::filesystem;
using detail::AllocatorKind;
using detail::Environment;

constexpr std::chrono::seconds trial_timeout{30};

EnvironmentChanges changes_for(const Environment& wanted) {
  const Environment current = detail::current_environment();
  EnvironmentChanges changes;
  for (const auto& [name, value] : current) {
    if (!wanted.contains(name)) {
      changes[name] = std::nullopt;
    }
  }
  for (const auto& [name, value] : wanted) {
    if (!current.contains(name) || current.at(name) != value) {
      changes[name] = value;
    }
  }
  return changes;
}

ProcessResult run_trivial_program(const EnvironmentChanges& changes) {
  return run_process({.argv = {"/bin/sh", "-c", ":"}, .environment = changes}, trial_timeout);
}

/// Asks the loader itself, so that its cache, its folders and LD_LIBRARY_PATH all count.
std::optional<fs::path> search_like_the_loader(std::string_view file_name) {
  const std::string trace =
      run_trivial_program({{"LD_TRACE_LOADED_OBJECTS", "1"}, {"LD_PRELOAD", std::string(file_name)}}).out;
  const std::string lead = fmt::format("\t{} => ", file_name);
  for (const std::string& line : split(trace, '\n')) {
    if (const std::size_t end = line.rfind(" (0x"); line.starts_with(lead) && end != std::string::npos) {
      return line.substr(lead.size(), end - lead.size());
    }
  }
  return std::nullopt;
}

fs::path find_library(const std::string& library) {
  std::vector<std::string> names;
  for (const AllocatorKind& kind : detail::allocator_kinds()) {
    names.emplace_back(kind.name);
    if (kind.name != library) {
      continue;
    }
    for (const std::string_view file_name : kind.file_names) {
      if (const auto path = search_like_the_loader(file_name)) {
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

std::string image_of(const fs::path& library) {
  std::error_code ignored;
  return fs::is_regular_file(library, ignored) ? detail::File::for_reading(library).contents().value_or("") : "";
}

/// A mimalloc built without its override of malloc.
bool needs_adapter(std::string_view image) {
  const auto exports = elf_exports(image);
  return exports && exports->contains("mi_malloc") && !exports->contains("malloc");
}

/// Null for an allocator that is not known by name.
const AllocatorKind* identify(const fs::path& library, std::string_view image) {
  const auto exports = elf_exports(image);
  if (!exports) {
    throw InputError(fmt::format("'{}' is not a readable shared library for this machine", library.string()));
  }
  if ((!exports->contains("malloc") || !exports->contains("free")) && !needs_adapter(image)) {
    throw InputError(fmt::format("'{}' is no allocator: it does not define malloc and free", library.string()));
  }
  const auto& kinds = detail::allocator_kinds();
  const auto kind = std::ranges::find_if(kinds, [&](const AllocatorKind& k) { return exports->contains(k.marker); });
  return kind == kinds.end() ? nullptr : &*kind;
}

bool is_allocator(std::string_view entry) {
  const auto path = entry.find('/') == std::string_view::npos ? search_like_the_loader(entry) : fs::path(entry);
  const auto exports = elf_exports(image_of(path.value_or("")));
  return exports && (exports->contains("malloc") || exports->contains("mi_malloc"));
}

void set_preload(const fs::path& library, std::string_view image, Environment& environment) {
  std::vector<std::string> entries;
  if (needs_adapter(image)) {
    entries.push_back(preload_entry(find_module("vmcost-mimalloc-adapter.so")));
  }
  // The C library needs no preloading, and would hide what other preloads override in it.
  const auto libc = detail::LoadedObject::defining(detail::glibc_kind().marker);
  if (!libc || libc->path() != library) {
    entries.push_back(preload_entry(library));
  }
  for (const std::string_view entry : detail::fields(environment["LD_PRELOAD"], " :")) {
    if (!is_allocator(entry)) {
      entries.emplace_back(entry);
    }
  }
  environment.erase("LD_PRELOAD");
  if (!entries.empty()) {
    environment["LD_PRELOAD"] = fmt::format("{}", fmt::join(entries, ":"));
  }
}

std::string gather_evidence(const AllocatorSpec& spec, const AllocatorKind& kind, Environment environment) {
  if (!kind.verbose_option.empty()) {
    AllocatorOptions options = spec.options;
    options[std::string(kind.verbose_option)] = "1";
    kind.write_options(options, environment);
  }
  const auto loader = detail::LoadedObject::dynamic_loader();
  const ProcessResult trial =
      kind.evidence == detail::Evidence::tunables && loader
          ? run_process({.argv = {loader->path(), "--list-tunables"}, .environment = changes_for(environment)},
                        trial_timeout)
          : run_trivial_program(changes_for(environment));
  if (!trial.succeeded()) {
    throw InputError(
        fmt::format("cannot confirm the options of '{}': a trial {}\n{}", spec.text, trial.ending(), trial.err));
  }
  return trial.out + trial.err;
}

void check_options(const AllocatorSpec& spec, const AllocatorKind& kind, std::string_view evidence) {
  const detail::OptionReview review = kind.review(spec.options, evidence);
  for (const auto& [option, value] : spec.options) {
    if (review.known && std::ranges::count(*review.known, option) == 0) {
      throw InputError(
          fmt::format("this {} has no option '{}'; {}", kind.name, option, suggest(option, *review.known)));
    }
  }
  if (!review.complaint.empty()) {
    throw InputError(fmt::format("{} rejects the options in '{}': {}", kind.name, spec.text, review.complaint));
  }
}

}  // namespace

AllocatorSetup prepare_allocator(const AllocatorSpec& spec) {
  const fs::path library = find_library(spec.library);
  const std::string image = image_of(library);
  const AllocatorKind* kind = identify(library, image);
  Environment environment = detail::current_environment();
  set_preload(library, image, environment);
  if (kind != nullptr) {
    kind->write_options(spec.options, environment);
  }
  if (!spec.options.empty()) {
    if (kind == nullptr) {
      throw InputError(
          fmt::format("no way is known to give options to '{}'; set its variables in the environment", spec.library));
    }
    const bool in_file = kind->evidence == detail::Evidence::library_file;
    check_options(spec, *kind, in_file ? image : gather_evidence(spec, *kind, environment));
  }
  return {library, changes_for(environment)};
}

void verify_allocator(const AllocatorSpec& spec, const fs::path& library, const fs::path& owner) {
  std::error_code ignored;
  if (!fs::equivalent(library, owner, ignored)) {
    throw InputError(fmt::format("the allocator '{}' did not take effect: malloc belongs to {}, not to {}", spec.text,
                                 owner.empty() ? "the program" : owner.string(), library.string()));
  }
}

std::string preload_entry(const fs::path& library) {
  if (library.string().find_first_of(" :") == std::string::npos) {
    return library;
  }
  const int descriptor = open(library.c_str(), O_RDONLY);
  if (descriptor < 0) {
    throw InputError(fmt::format("cannot open '{}': {}", library.string(), std::strerror(errno)));
  }
  return fmt::format("/proc/{}/fd/{}", getpid(), descriptor);
}

}  // namespace vmcost::support
