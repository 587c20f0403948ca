// Puts an observation into words, once, for the terminal and the page.
#pragma once

#include <string>

#include "text/document.hpp"
#include "tool/watch/observation.hpp"

namespace vmcost::watch {

/// It fits one screen.
Finding finding_of(const Observation& seen);

/// The finding with its timeline, and then each stack once. A page is passed on, so it gets no argument of the command
/// and no folder.
Document page_of(Observation seen, const std::string& file_name);

}  // namespace vmcost::watch
