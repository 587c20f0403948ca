#pragma once

#include <string>
#include <vector>

#include "harness/program/context.hpp"
#include "harness/program/fixture.hpp"

namespace vmcost::bench {

/// Google Benchmark's JSON with vmcost's context, the skipped cases, the traces and a row for each failed case added.
std::string result_json(const std::string& google_json, const RunFacts& context, const std::vector<Outcome>& outcomes);

/// Reads back such a result, of one repetition of one case. Throws Skip if it was skipped, and std::runtime_error if it
/// failed or was not measured under the allocator spec `allocator`.
Sample only_row(const std::string& result, const std::string& allocator);

}  // namespace vmcost::bench
