// Figures and lists as they stand in a sentence.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tool/stats/summary.hpp"

namespace vmcost::tool {

/// "1 run", "3 runs".
std::string counted(std::size_t count, std::string_view noun);

/// "a", "a and b", "a, b and c".
std::string listed(const std::vector<std::string>& items);

/// A factor, to the digits that it deserves: "0.031×", "1.22×", "48×", "1200×".
std::string times(double factor);

/// "1.10 to 1.35×".
std::string times_range(const Interval& interval);

/// "10.9 to 12.0 ms", or "980 us to 1.20 ms".
std::string readable_range(std::string_view metric, const Interval& interval);

}  // namespace vmcost::tool
