#pragma once

#include <filesystem>
#include <ostream>

#include "tool/report/report.hpp"

namespace vmcost::tool {

/// Prints the findings, writes the page, and prints its path. Throws std::system_error if it cannot be written.
void publish(const Report& report, const std::filesystem::path& page, std::ostream& out);

}  // namespace vmcost::tool
