#include "tool/results/conditions.hpp"

#include <algorithm>

namespace vmcost::tool {
namespace {

bool in_any_round(const Case& entry, std::string_view counter, bool (*holds)(double)) {
  const Samples* rounds = entry.find(counter);
  if (rounds == nullptr) {
    return false;
  }
  return rounds->aggregates ? holds(rounds->aggregates->mean.value_or(rounds->typical()))
                            : std::ranges::any_of(rounds->values, holds);
}

}  // namespace

bool is_oversubscribed(const Case& entry) {
  return in_any_round(entry, "oversubscribed", [](double value) { return value > 0; });
}

bool is_prebacked(const Case& entry) {
  return in_any_round(entry, "prebacked_ratio", [](double share) { return share > 0.05; });
}

bool is_unsound(const Case& entry) {
  return in_any_round(entry, "sound", [](double value) { return value < 1; });
}

}  // namespace vmcost::tool
