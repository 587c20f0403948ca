#include "tool/results/conditions.hpp"

#include <algorithm>

#include "schema/case_name.hpp"

namespace vmcost::tool {
namespace {

using Scope = schema::Condition::Scope;

std::optional<bool> test_round(const schema::Condition& condition, const CaseResult& entry, std::size_t round) {
  return condition.holds([&](std::string_view counter) {
    const Samples* samples = entry.find(counter);
    return samples ? samples->in_round(round) : std::nullopt;
  });
}

/// A control, and a sign of noise, are there to show the disturbance.
bool can_be_spoiled(const CaseResult& entry, std::string_view metric) {
  if (entry.origin != schema::Origin::vmcost) {
    return false;
  }
  const schema::Counter meaning = entry.meaning(metric);
  // What these count, such as interrupts, depends on which threads were running at the time.
  const bool counts_activity = meaning.unit == schema::Unit::count && meaning.role == schema::Role::detail;
  return (meaning.is_time() || counts_activity) && meaning.better != schema::Direction::neither;
}

}  // namespace

std::optional<bool> test(const schema::Condition& condition, const CaseResult& entry) {
  if (entry.origin != schema::Origin::vmcost) {
    return std::nullopt;
  }
  if (condition.scope == Scope::rounds_together) {
    return condition.holds([&](std::string_view counter) { return entry.figure(counter); });
  }
  const bool has_rounds = std::ranges::any_of(entry.metrics, [](const auto& each) { return !each.second.aggregates; });
  std::size_t told = 0;
  std::size_t held = 0;
  for (std::size_t round = 0, rounds = has_rounds ? entry.rounds() : 1; round < rounds; ++round) {
    if (const auto answer = test_round(condition, entry, round)) {
      ++told;
      held += *answer ? 1U : 0U;
    }
  }
  return told == 0 ? std::nullopt : std::optional(condition.scope == Scope::any_round ? held > 0 : 2 * held >= told);
}

std::vector<const schema::Condition*> conditions_of(const CaseResult& entry) {
  std::vector<const schema::Condition*> found;
  std::ranges::copy_if(schema::conditions, std::back_inserter(found), [&](const schema::Condition* condition) {
    return !condition->mark.empty() && holds(*condition, entry);
  });
  return found;
}

bool has_sound_times(const CaseResult& entry) {
  return !test(schema::disturbed, entry).value_or(holds(schema::oversubscribed, entry));
}

bool is_spoiled(const CaseResult& entry, std::string_view metric, std::size_t round) {
  return can_be_spoiled(entry, metric) && test_round(schema::disturbed, entry, round).value_or(false);
}

std::optional<Samples> sound_rounds(const CaseResult& entry, std::string_view metric) {
  const Samples* all = entry.find(metric);
  if (all == nullptr || (can_be_spoiled(entry, metric) && holds(schema::disturbed, entry))) {
    return std::nullopt;
  }
  Samples sound{.aggregates = all->aggregates};
  for (std::size_t i = 0; i < all->values.size(); ++i) {
    if (!is_spoiled(entry, metric, all->round_of(i))) {
      sound.add(all->round_of(i), all->values[i]);
    }
  }
  return sound.aggregates || !sound.values.empty() ? std::optional(std::move(sound)) : std::nullopt;
}

bool expects_faults(const CaseResult& entry, std::string_view metric) {
  return entry.meaning(metric).role == schema::Role::fault &&
         (schema::parse_case_name(entry.name).is_control() || holds(schema::unsound, entry));
}

bool are_copies(const Run& run, const CaseResult& entry, const Run& other_run, const CaseResult& other) {
  return (run.context.find(shared_key) || other_run.context.find(shared_key)) && !entry.metrics.empty() &&
         std::ranges::equal(entry.metrics, other.metrics, [](const auto& one, const auto& another) {
           return one.first == another.first && one.second.values == another.second.values;
         });
}

}  // namespace vmcost::tool
