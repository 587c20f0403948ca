// What the command says of the suite's questions. Each family's topics are declared in a file of this folder, and the
// scorecard's rows in another. No other part of the command names a question or a counter.
#pragma once

#include <string_view>
#include <vector>

#include "tool/findings/topic.hpp"

namespace vmcost::tool {

inline constexpr Measure call_time{"the caller waits", real_time};
inline constexpr Measure stall_time{"the other thread waits", "stall_max_ns"};
inline constexpr Measure returned_share{"to OS", "returned_ratio"};

std::vector<Topic> release_topics();
std::vector<Topic> heap_topics();
std::vector<Topic> pretouch_topics();
std::vector<Topic> synchronization_topics();

struct Findings {
  /// What must not be missed comes first: a guarantee that was broken, and rows that a busy machine spoiled. A finding
  /// that has only plots has no sentence.
  Document all;
  /// For one screen: the first headline finding whole, and the sentences of the other headlines and of the alarms.
  Document brief;
};

/// From runs that were made on one machine. Where two measured a case under one allocator, the later counts.
Findings findings_of(const Rows& rows);

/// A release that looks quick only because under half of the memory went back to the kernel.
bool keeps_memory(const Row& row);

/// What a table calls the metric, where a few columns decide whether three allocators fit side by side. Else empty.
std::string_view short_heading(std::string_view metric);

}  // namespace vmcost::tool
