// The schema's row conditions, applied to a case's rounds.
#pragma once

#include <optional>
#include <vector>

#include "schema/conditions.hpp"
#include "tool/results/run.hpp"

namespace vmcost::tool {

/// Absent if the case has no counter that would tell.
std::optional<bool> test(const schema::Condition& condition, const CaseResult& entry);

inline bool holds(const schema::Condition& condition, const CaseResult& entry) {
  return test(condition, entry).value_or(false);
}

/// The conditions that hold and have a mark, in the schema's order.
std::vector<const schema::Condition*> conditions_of(const CaseResult& entry);

/// Whether a conclusion may rest on its times. A case with a bystander is judged by whether that thread had its CPU,
/// and any other by whether each of its threads could have had one.
bool has_sound_times(const CaseResult& entry);

/// The metric's rounds that may be judged: all, but for a time those that were not disturbed. Absent if the case lacks
/// the metric, or was disturbed in half of its rounds, which leaves the others in doubt too.
std::optional<Samples> sound_rounds(const CaseResult& entry, std::string_view metric);

/// Whether a disturbance in that round spoiled the metric.
bool is_spoiled(const CaseResult& entry, std::string_view metric, std::size_t round);

/// Whether the metric counts faults that the case is expected to show, as a control or an unsound method is.
bool expects_faults(const CaseResult& entry, std::string_view metric);

/// The context key that names the allocator under which a file's cases without malloc were measured, if it is another.
inline constexpr std::string_view shared_key = "allocator_free_cases_from";

/// Whether two runs hold one and the same measurement of a case, which must then count only once.
bool are_copies(const Run& run, const CaseResult& entry, const Run& other_run, const CaseResult& other);

}  // namespace vmcost::tool
