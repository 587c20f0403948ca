#pragma once

#include <string>

#include "tool/report/report.hpp"

namespace vmcost::tool {

/// One HTML file that needs nothing else. Its findings can be read without JavaScript.
std::string to_html(const Report& report);

}  // namespace vmcost::tool
