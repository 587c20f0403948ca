// What a reader must know before setting a case's time beside another's. One round is enough for each.
#pragma once

#include "tool/results/run.hpp"

namespace vmcost::tool {

/// Threads outnumbered CPUs, so its times include waiting for one.
bool is_oversubscribed(const Case& entry);

/// The heap handed out memory of which over 5% was backed already, which makes any pretouch look good.
bool is_prebacked(const Case& entry);

/// Its fence is known not always to order other threads on the machine that ran it.
bool is_unsound(const Case& entry);

}  // namespace vmcost::tool
