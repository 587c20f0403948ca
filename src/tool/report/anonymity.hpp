// A page is made to be passed on, so it must not give away a host's name or a user's folders.
#pragma once

#include <map>
#include <string>

#include "tool/report/report.hpp"

namespace vmcost::tool {

/// Hides what the page's writer cannot know by its looks: hosts, paths with spaces, and labels that were made from a
/// library's path. Returns what stands for each host.
std::map<std::string, std::string> anonymise(ReportInputs& inputs);

}  // namespace vmcost::tool
