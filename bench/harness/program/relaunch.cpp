#include "harness/program/relaunch.hpp"

#include <sys/auxv.h>

#include "preload/release/control.hpp"
#include "support/allocator_setup.hpp"
#include "support/release_setup.hpp"

namespace vmcost::bench {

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
    // The path that the kernel was given needs no procfs, and keeps the process's name, which /proc/self/exe would not.
    support::become(std::filesystem::absolute(reinterpret_cast<const char*>(getauxval(AT_EXECFN))), words,
                    support::marked_environment(setup));
  }
  support::verify_allocator(spec, setup.library, loaded.path, release);
  return spec;
}

}  // namespace vmcost::bench
