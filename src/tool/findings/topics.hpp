// Each topic has a file, and gives no finding where the rows that it needs were not measured.
#pragma once

#include <optional>

#include "tool/findings/finding.hpp"
#include "tool/findings/rows.hpp"

namespace vmcost::tool {

std::optional<Finding> allocator_finding(const Rows& rows);
std::optional<Finding> strategy_finding(const Rows& rows);
std::optional<Finding> pretouch_finding(const Rows& rows);
std::optional<Finding> fence_finding(const Rows& rows);
std::optional<Finding> freeze_finding(const Rows& rows);
std::optional<Finding> card_finding(const Rows& rows);
std::optional<Finding> suspend_finding(const Rows& rows);

/// For results of which no other topic has anything to say, such as another program's.
std::optional<Finding> overview_finding(const Rows& rows);

}  // namespace vmcost::tool
