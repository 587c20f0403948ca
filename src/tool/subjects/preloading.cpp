#include "tool/subjects/preloading.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "memory/allocators/kind.hpp"
#include "preload/probe/protocol.hpp"
#include "support/exit_code.hpp"
#include "support/loader.hpp"
#include "support/own_files.hpp"
#include "support/program_file.hpp"
#include "support/release_setup.hpp"
#include "support/text.hpp"
#include "text/wording.hpp"

namespace vmcost::tool {
namespace {

namespace fs = std::filesystem;
using support::InputError;

/// A program may add options of its own, which are then reported, but not drop or change those that are compared.
void verify_options(const support::AllocatorSpec& spec, const probe::Sighting& seen, const fs::path& starter) {
  const auto kind = std::ranges::find(detail::allocator_kinds(), seen.allocator.name, &detail::AllocatorKind::name);
  for (const auto& [option, value] : spec.options) {
    const auto found = seen.allocator.options.find(option);
    if (support::is_release_option(option) || (found != seen.allocator.options.end() && found->second == value)) {
      continue;
    }
    detail::Environment wanted;
    detail::Environment actual;
    if (kind != detail::allocator_kinds().end()) {
      kind->write_options({{option, value}}, wanted);
      kind->write_options(seen.allocator.options, actual);
    }
    const std::string variable = wanted.empty() ? option : wanted.begin()->first;
    throw InputError(fmt::format(
        "the option {}={} of '{}' did not take effect in {}: {}, or something that it started, {}. Make it keep what "
        "it inherits there",
        option, value, spec.text, seen.name, starter.string(),
        actual.contains(variable) ? fmt::format("set {}={}", variable, actual.at(variable))
                                  : "replaced or removed " + variable));
  }
}

}  // namespace

Preloading::Preloading(const std::string& allocator, std::filesystem::path program) : program_(std::move(program)) {
  if (!allocator.empty()) {
    spec_ = support::parse_allocator_spec(allocator);
    setup_ = support::prepare_allocator(*spec_, program_);
  }
}

support::EnvironmentChanges Preloading::with_probe(const MemoryFile& report) const {
  if (!spec_) {
    return {};
  }
  support::EnvironmentChanges changes =
      support::preload_last(setup_.environment, support::find_module("vmcost-probe.so"));
  changes[probe::report_variable] = report.path();
  return changes;
}

void Preloading::verify(const MemoryFile& report, const fs::path& main_program, Context& context) const {
  if (!spec_) {
    return;
  }
  std::set<std::string> names;
  // A script runs as its interpreter, which no record can be told from.
  std::error_code unknown;
  bool main_was_seen = main_program.empty() || (fs::exists(main_program, unknown) && !support::read_elf(main_program));
  for (const probe::Sighting& seen : probe::sightings_in(report.read())) {
    support::verify_allocator(*spec_, setup_.library, seen.allocator.path, seen.release);
    verify_options(*spec_, seen, program_);
    for (const auto& [key, value] : support::allocator_context(*spec_, seen.allocator, seen.release)) {
      context.set(key, value);
    }
    names.insert(seen.name);
    main_was_seen = main_was_seen || seen.file == main_program || seen.name == main_program.filename();
  }
  if (names.empty() || !main_was_seen) {
    const fs::path& missed = main_was_seen ? program_ : main_program;
    const auto obstacle = support::read_elf(missed) ? support::preload_obstacle(missed) : std::nullopt;
    throw InputError(fmt::format(
        "the allocator '{}' cannot take effect, because {}", spec_->text,
        obstacle.value_or(fmt::format("nothing was preloaded into {}. A script, env or sudo on the way to it replaced "
                                      "or cleared LD_PRELOAD, or changed to a user who may not read vmcost's libraries",
                                      missed.string()))));
  }
  constexpr std::size_t most_named = 8;
  std::vector<std::string> named(names.begin(), names.end());
  if (named.size() > most_named) {
    named.resize(most_named);
    named.back() = counted(names.size() - most_named + 1, "other program");
  }
  context.set(witnesses_key, listed(named));
}

}  // namespace vmcost::tool
