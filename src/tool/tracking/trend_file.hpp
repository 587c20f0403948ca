#pragma once

#include <string>

#include "tool/tracking/trend.hpp"

namespace vmcost::tool {

/// The file that `trend --json` writes.
std::string to_json(const Trend& trend);

}  // namespace vmcost::tool
