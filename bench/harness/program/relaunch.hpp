// Running this program anew: under another allocator, or for one repetition of one case.
#pragma once

#include <optional>
#include <string>

#include "harness/program/fixture.hpp"
#include "harness/program/flags.hpp"
#include "support/allocator_spec.hpp"

namespace vmcost::bench {

/// Returns only in a process that is proven to run on the allocator that `requested` names, re-executing the program if
/// it must. With no request, it names whatever is loaded. Throws InputError.
support::AllocatorSpec settle_allocator(const std::optional<std::string>& requested, char** argv);

/// Measures each repetition in a process of its own, which must prove that it runs on `allocator` too. An allocator
/// adapts to what it has seen and keeps what was freed, so in one process each case would change the next.
Repetition in_a_fresh_process(const Flags& flags, const support::AllocatorSpec& allocator);

}  // namespace vmcost::bench
