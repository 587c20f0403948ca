// What can be said without knowing what a benchmark measures.
#pragma once

#include "text/document.hpp"
#include "tool/findings/rows.hpp"

namespace vmcost::tool {

/// The span of the times, for results of which no topic has anything to say. It has no sentence if there are none.
Finding overview_finding(const Rows& rows);

/// How many rows no finding rests on because the machine was busy. It has no sentence if there are none.
Finding disturbance_finding(const Rows& rows);

}  // namespace vmcost::tool
