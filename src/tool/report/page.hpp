#pragma once

#include <filesystem>
#include <ostream>
#include <span>

#include "tool/report/report.hpp"

namespace vmcost::tool {

/// The sections under their titles, for a terminal.
Document in_sequence(std::span<const Section> sections);

/// Writes one HTML file that needs nothing else, and prints its path. Its words and tables can be read without
/// JavaScript. Throws std::system_error if it cannot be written.
void publish(const Report& report, const std::filesystem::path& page, std::ostream& out);

}  // namespace vmcost::tool
