#include "support/allocator_setup.hpp"

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "os/words.hpp"
#include "support/allocator_library.hpp"
#include "support/exit_code.hpp"
#include "support/own_files.hpp"
#include "support/program_file.hpp"
#include "support/release_setup.hpp"

namespace vmcost::support {
namespace {

namespace fs = std::filesystem;
using detail::Environment;

constexpr const char* allocator_mark = "VMCOST_ALLOCATOR_READY";

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  return fs::equivalent(one, other, ignored);
}

bool is_allocator(const fs::path& file) { return exports(file, "malloc") || exports(file, "mi_malloc"); }

/// The C library needs no preloading, and would hide what other preloads override in it.
bool is_c_library(const AllocatorLibrary& library) {
  const auto libc = detail::LoadedObject::defining(detail::glibc_kind().marker);
  return libc && libc->path() == library.file;
}

/// The libraries that the spec itself needs, in their order in LD_PRELOAD.
std::vector<fs::path> preloads_for(const AllocatorSpec& spec, const AllocatorLibrary& library) {
  std::vector<fs::path> files;
  if (requested_release(spec)) {
    files.push_back(find_module(detail::release_library));
  }
  if (library.needs_adapter) {
    files.push_back(find_module("vmcost-mimalloc-adapter.so"));
  }
  if (!is_c_library(library)) {
    files.push_back(library.file);
  }
  return files;
}

void set_preloads(const std::vector<fs::path>& ours, Environment& environment, std::vector<std::string>& displaced) {
  std::vector<std::string> entries(ours.size());
  std::ranges::transform(ours, entries.begin(), preload_entry);
  std::ptrdiff_t wrappers = 0;
  for (const std::string_view entry : detail::fields(environment["LD_PRELOAD"], " :")) {
    const fs::path file = find_preload(entry).value_or("");
    if (!is_allocator(file)) {
      // A library that wraps `free` would never be called from behind an allocator.
      entries.emplace(exports(file, "free") ? entries.begin() + wrappers++ : entries.end(), entry);
    } else if (std::ranges::none_of(ours, [&](const fs::path& own) { return is_same_file(own, file); })) {
      displaced.emplace_back(entry);
    }
  }
  environment.erase("LD_PRELOAD");
  if (!entries.empty()) {
    environment["LD_PRELOAD"] = fmt::format("{}", fmt::join(entries, ":"));
  }
}

void set_options(const AllocatorSpec& spec, const detail::AllocatorKind& kind, Environment& environment,
                 std::vector<std::string>& displaced) {
  for (const auto& [name, value] : kind.read_options(environment)) {
    if (!spec.options.contains(name)) {
      displaced.push_back(fmt::format("{}={}", name, value));
    }
  }
  kind.write_options(spec.options, environment);
}

void set_release(const AllocatorSpec& spec, const preload::Settings& settings, Environment& environment,
                 std::vector<std::string>& displaced) {
  for (const auto& [name, variable] : release_options) {
    const auto inherited = environment.extract(variable);
    if (inherited && !spec.options.contains(name)) {
      displaced.push_back(fmt::format("{}={}", variable, inherited.mapped()));
    }
  }
  write_release(settings, environment);
}

AllocatorSetup setup_for(const AllocatorSpec& spec, const AllocatorLibrary& library) {
  AllocatorSetup setup{.library = library.file};
  Environment environment = detail::current_environment();
  if (const auto settings = requested_release(spec)) {
    set_release(spec, *settings, environment, setup.displaced);
  }
  set_preloads(preloads_for(spec, library), environment, setup.displaced);

  AllocatorSpec own = spec;
  std::erase_if(own.options, [](const auto& option) { return is_release_option(option.first); });
  if (library.kind != nullptr) {
    set_options(own, *library.kind, environment, setup.displaced);
  }
  check_options(own, library, environment);
  setup.environment = changes_for(environment);
  return setup;
}

/// Why another `malloc` than the library's would serve `executable`, or nothing.
std::optional<std::string> rival_in(const fs::path& executable, const AllocatorSpec& spec,
                                    const AllocatorLibrary& library, const EnvironmentChanges& changes) {
  if (exports(executable, "malloc")) {
    return fmt::format("{} has a malloc of its own, which comes before any preloaded one", executable.string());
  }
  std::vector<fs::path> loaded = libraries_of(executable, changes);
  for (const fs::path& own : preloads_for(spec, library)) {
    if (std::erase_if(loaded, [&](const fs::path& file) { return is_same_file(own, file); }) == 0) {
      return fmt::format("the loader cannot load {} into {}", own.string(), executable.string());
    }
  }
  const auto first = std::ranges::find_if(loaded, [](const fs::path& file) { return exports(file, "malloc"); });
  if (!is_c_library(library) || (first != loaded.end() && exports(*first, detail::glibc_kind().marker))) {
    return std::nullopt;
  }
  if (first == loaded.end()) {
    return fmt::format("the loader cannot start {}", executable.string());
  }
  const AllocatorLibrary linked = find_allocator(*first);
  return fmt::format("{} is linked with another allocator; name {} in place of glibc", executable.string(),
                     linked.kind != nullptr ? std::string(linked.kind->name) : linked.file.string());
}

}  // namespace

AllocatorSetup prepare_allocator(const AllocatorSpec& spec) { return setup_for(spec, find_allocator(spec.library)); }

AllocatorSetup prepare_allocator(const AllocatorSpec& spec, const fs::path& program) {
  const AllocatorLibrary library = find_allocator(spec.library);
  AllocatorSetup setup = setup_for(spec, library);
  std::optional<std::string> reason = preload_obstacle(program);
  if (!reason) {
    reason = rival_in(executable_of(program), spec, library, setup.environment);
  }
  if (reason) {
    throw InputError(fmt::format("the allocator '{}' cannot take effect, because {}", spec.text, *reason));
  }
  return setup;
}

EnvironmentChanges marked_environment(AllocatorSetup setup) {
  setup.environment[allocator_mark] = setup.library.string();
  return setup.environment;
}

std::optional<fs::path> take_marked_library() {
  const char* const mark = std::getenv(allocator_mark);
  const auto library = mark != nullptr ? std::optional<fs::path>(mark) : std::nullopt;
  unsetenv(allocator_mark);
  return library;
}

void verify_allocator(const AllocatorSpec& spec, const fs::path& library, const fs::path& owner,
                      const std::optional<preload::Status>& release) {
  if (!is_same_file(library, owner)) {
    throw InputError(fmt::format("the allocator '{}' did not take effect: malloc belongs to {}, not to {}", spec.text,
                                 owner.empty() ? "the program" : owner.string(), library.string()));
  }
  verify_release(spec, release);
}

std::map<std::string, std::string> allocator_context(const AllocatorSpec& spec, const AllocatorInfo& allocator,
                                                     const std::optional<preload::Status>& release) {
  std::map<std::string, std::string> context{
      {"allocator", allocator.name}, {"allocator_version", allocator.version}, {"allocator_path", allocator.path}};
  std::erase_if(context, [](const auto& entry) { return entry.second.empty(); });
  AllocatorOptions options = allocator.options;
  std::ranges::copy_if(spec.options, std::inserter(options, options.end()), is_release_option,
                       &AllocatorOptions::value_type::first);
  context["allocator_options"] = options_text(options);
  for (const auto& [name, value] : release_in_force(release)) {
    context["allocator_" + name] = value;
  }
  return context;
}

}  // namespace vmcost::support
