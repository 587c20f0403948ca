#pragma once

#include "text/document.hpp"
#include "tool/tracking/trend.hpp"

namespace vmcost::tool {

/// Each series with its changes, which page/history_figure.js draws.
Document over_time(const Trend& trend);

}  // namespace vmcost::tool
