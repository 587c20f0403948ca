#include "tool/subjects/preloading.hpp"

#include <fstream>

#include <fmt/format.h>

#include "preload/probe/protocol.hpp"
#include "support/exit_code.hpp"
#include "support/loader.hpp"
#include "support/own_files.hpp"
#include "support/text.hpp"
#include "text/wording.hpp"

namespace vmcost::tool {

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

void Preloading::verify_benchmark(const MemoryFile& report, Context& context) const {
  std::string start(2, '\0');
  std::ifstream(program_, std::ios::binary).read(start.data(), 2);
  // A script's interpreter loads the probe too, and must not vouch for a static program that it starts.
  verify(report, start == "#!" ? probe::worked_alone : probe::started, context);
}

void Preloading::verify_command(const MemoryFile& report, Context& context) const {
  constexpr std::size_t most_named = 8;
  const std::set<std::string> programs = verify(report, "", context);
  std::vector<std::string> names(programs.begin(), programs.end());
  if (names.size() > most_named) {
    names.resize(most_named);
    names.back() = counted(programs.size() - most_named + 1, "other program");
  }
  context.set(witnesses_key, listed(names));
}

std::set<std::string> Preloading::verify(const MemoryFile& report, std::string_view event, Context& context) const {
  if (!spec_) {
    return {};
  }
  const std::vector<std::string> fields = support::split(report.read(), '\0');
  std::set<std::string> programs;
  for (std::size_t i = 0; i + probe::record_fields <= fields.size(); i += probe::record_fields) {
    if (event.empty() || fields[i] == event) {
      const AllocatorInfo allocator{fields[i + 1], fields[i + 2], fields[i + 3], spec_->options};
      const auto release = probe::status_in(fields[i + 5]);
      support::verify_allocator(*spec_, setup_.library, allocator.path, release);
      for (const auto& [key, value] : support::allocator_context(*spec_, allocator, release)) {
        context.set(key, value);
      }
      programs.insert(fields[i + 4]);
    }
  }
  if (programs.empty()) {
    throw support::InputError(
        fmt::format("the allocator '{}' cannot take effect in {}: nothing was preloaded into it. "
                    "It is static or set-user-ID, or a wrapper clears LD_PRELOAD",
                    spec_->text, program_.string()));
  }
  return programs;
}

}  // namespace vmcost::tool
