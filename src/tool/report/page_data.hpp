// The data that the page's scripts draw from. page/types.d.ts describes it.
#pragma once

#include <string>

#include "tool/report/report.hpp"

namespace vmcost::tool {

/// JSON that is safe to put inside a script element.
std::string page_data(const Report& report);

}  // namespace vmcost::tool
