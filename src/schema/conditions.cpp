#include "schema/conditions.hpp"

#include <algorithm>

#include "schema/counters.hpp"

namespace vmcost::schema {
namespace {

using Scope = Condition::Scope;

std::optional<bool> above(std::optional<double> value, double limit) {
  return value ? std::optional(*value > limit) : std::nullopt;
}

std::optional<bool> was_inconclusive(const Figures& figures) {
  const auto expected = figures("control_events");
  const auto flag = figures("conclusive");
  if (!expected && !flag) {
    return std::nullopt;
  }
  const bool saw_faults = std::ranges::any_of(
      counters(), [&](const Counter& counter) { return counter.role == Role::fault && figures(counter.name) > 0; });
  return !saw_faults && (expected ? *expected < convincing_count : flag == 0);
}

}  // namespace

constexpr Condition disturbed{
    "disturbed",
    "~",
    "Other work took a CPU from the case, so its times may show waiting for that CPU and not for a lock.",
    "was disturbed by other work on the machine",
    Scope::half_the_rounds,
    [](const Figures& figures) { return above(figures("disturbed"), 0); }};

constexpr Condition oversubscribed{"oversubscribed",
                                   "*",
                                   "There were more threads than CPUs, so the time includes waiting for a CPU.",
                                   "had more threads than CPUs",
                                   Scope::any_round,
                                   [](const Figures& figures) { return above(figures("oversubscribed"), 0); }};

constexpr Condition prebacked{"prebacked",
                              "+",
                              "An allocator reused memory that was already backed, so less was left to pretouch.",
                              "got memory that was already backed",
                              Scope::any_round,
                              [](const Figures& figures) { return above(figures("prebacked_ratio"), 0.05); }};

constexpr Condition huge_pages{"huge_pages",
                               "",
                               "Most of the memory lay in huge pages.",
                               "got huge pages",
                               Scope::half_the_rounds,
                               [](const Figures& figures) { return above(figures("huge_ratio"), 0.5); }};

constexpr Condition unsound{"unsound",
                            "!",
                            "This method is unsound: it is known not always to order other threads on this machine.",
                            "used an unsound method",
                            Scope::any_round,
                            [](const Figures& figures) {
                              const auto sound = figures("sound");
                              return sound ? std::optional(*sound < 1) : std::nullopt;
                            }};

// Rounds that are each too short to convince may do so together.
constexpr Condition inconclusive{"inconclusive",
                                 "?",
                                 "There were too few trials for seeing no failure to mean much.",
                                 "had too few trials",
                                 Scope::rounds_together,
                                 was_inconclusive};

}  // namespace vmcost::schema
