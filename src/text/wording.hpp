// Figures and lists as they stand in a sentence.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace vmcost::inline text {

/// "1 run", "3 runs".
std::string counted(std::size_t count, std::string_view noun);

/// "a", "a and b", "a, b and c".
std::string listed(const std::vector<std::string>& items);

/// A factor, to the digits that it deserves: "1.22×", "48×", "1,200×".
std::string times(double factor);

/// "1.10 to 1.35×". With no upper end it is "at least 1.71×", and where both ends read alike, "about 22×".
std::string times_range(double low, double high);

/// A positive ratio as a person says it, with a factor of at least 1: "48× larger", "1,800× smaller".
std::string ratio_in_words(double ratio, std::string_view above = "larger", std::string_view below = "smaller");

/// A ratio with no word where it is 1 or more: "2.1×", but "48× smaller".
std::string as_factor(double ratio);

/// An interval of such ratios: "1.90 to 2.3×", "25 to 100× smaller", "1.20× smaller to 3.0× larger".
std::string factor_range(double low, double high);

/// Two figures with their units, as "10.9 to 12.0 ms" or "980 us to 1.20 ms". Empty if they read alike.
std::string range_of(std::string low, const std::string& high);

}  // namespace vmcost::inline text
