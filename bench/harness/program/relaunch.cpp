#include "harness/program/relaunch.hpp"

#include <sys/auxv.h>
#include <unistd.h>

#include <iostream>

#include <fmt/format.h>

#include "harness/program/result_json.hpp"
#include "preload/release/control.hpp"
#include "support/allocator_setup.hpp"
#include "support/exit_code.hpp"
#include "support/release_setup.hpp"

namespace vmcost::bench {
namespace {

/// The path that the kernel was given needs no procfs, and keeps the process's name, which /proc/self/exe would not.
std::filesystem::path this_program() {
  return std::filesystem::absolute(reinterpret_cast<const char*>(getauxval(AT_EXECFN)));
}

/// It has the flags that bear on one measurement. Those that select, repeat and report are this process's business.
support::ProcessSpec one_measurement(const Flags& flags) {
  support::ProcessSpec spec{.argv = {this_program(), "--benchmark_format=json"},
                            .environment = support::marked_environment({.library = allocator_in_use().path})};
  spec.argv.insert(spec.argv.end(), flags.of_measurement.begin(), flags.of_measurement.end());
  for (char* const* variable = environ; *variable != nullptr; ++variable) {
    if (const std::string_view text = *variable; text.starts_with("BENCHMARK_")) {
      spec.environment.emplace(text.substr(0, text.find('=')), std::nullopt);
    }
  }
  return spec;
}

}  // namespace

support::AllocatorSpec settle_allocator(const std::optional<std::string>& requested, char** argv) {
  const auto marked = support::take_marked_library();
  AllocatorInfo loaded = allocator_in_use();
  const auto release = preload::status();
  if (!requested) {
    // A library that has refused its settings does nothing, and no spec names that.
    if (release && release->settings.strategy != Strategy::direct) {
      loaded.options.merge(support::release_in_force(release));
    }
    return support::spec_of(loaded);
  }
  support::AllocatorSpec spec = support::parse_allocator_spec(*requested);
  // Most processes of a run ask for this, and searching for the library would double their start-up.
  if (spec.text == "glibc" && support::spec_of(loaded).text == spec.text && !preload::status()) {
    return spec;
  }
  if (marked) {
    support::verify_allocator(spec, *marked, loaded.path, release);
    return spec;
  }
  const support::AllocatorSetup setup = support::prepare_allocator(spec);
  if (!setup.environment.empty()) {
    std::vector<std::string> words;
    for (; *argv != nullptr; ++argv) {
      words.emplace_back(*argv);
    }
    support::become(this_program(), words, support::marked_environment(setup));
  }
  support::verify_allocator(spec, setup.library, loaded.path, release);
  return spec;
}

Repetition in_a_fresh_process(const Flags& flags, const support::AllocatorSpec& allocator) {
  return [common = one_measurement(flags), allocator = allocator.text](const Case& chosen) {
    support::ProcessSpec spec = common;
    spec.argv.push_back("--case=" + chosen.name());
    const support::ProcessResult child = support::Process(spec).wait();
    // A program whose case failed or was skipped says why in its results.
    const bool explained = child.exited_with(static_cast<int>(support::ExitCode::failed)) && !child.out.empty();
    if (!child.succeeded() && !explained) {
      const std::string words = child.err.substr(0, child.err.find_last_not_of('\n') + 1);
      throw std::runtime_error(fmt::format("its process {}{}{}", child.ending(), words.empty() ? "" : ": ", words));
    }
    Sample row = only_row(child.out, allocator);
    // An allocator may have been asked to print its statistics.
    std::cerr << child.err;
    return row;
  };
}

}  // namespace vmcost::bench
