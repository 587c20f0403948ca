#include "tool/comparison/histories.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace vmcost::tool {
namespace {

/// The cases of the latest runs. A suite may be spread over several files, so an older file counts too as long as no
/// later one has any of its cases.
std::unordered_set<std::string_view> latest_cases(const std::vector<const Run*>& runs) {
  std::unordered_set<std::string_view> names;
  for (std::size_t i = runs.size(); i-- > 0;) {
    const std::vector<Case>& cases = runs[i]->cases;
    if (std::ranges::none_of(cases, [&](const Case& entry) { return names.contains(entry.name); })) {
      std::ranges::for_each(cases, [&](const Case& entry) { names.insert(entry.name); });
    }
  }
  return names;
}

}  // namespace

std::vector<CaseHistory> case_histories(const Match& match) {
  std::vector<CaseHistory> histories;
  std::unordered_map<std::string_view, std::size_t> index;
  const auto gather = [&](const std::vector<const Run*>& runs, std::vector<const Case*> CaseHistory::* side) {
    for (const Run* run : runs) {
      for (const Case& entry : run->cases) {
        const auto [found, added] = index.try_emplace(entry.name, histories.size());
        if (added) {
          histories.push_back({.name = entry.name});
        }
        (histories[found->second].*side).push_back(&entry);
      }
    }
  };
  gather(match.candidate, &CaseHistory::candidate);
  gather(match.baseline, &CaseHistory::baseline);

  const auto latest = latest_cases(match.baseline);
  for (CaseHistory& history : histories) {
    history.retired = history.candidate.empty() && !latest.contains(history.name);
  }
  return histories;
}

const Case* current_baseline(const CaseHistory& history) {
  const Case* current = nullptr;
  for (const Case* entry : history.baseline) {
    if (!current || entry->status == Status::measured || current->status != Status::measured) {
      current = entry;
    }
  }
  return current;
}

const Case* current_candidate(const CaseHistory& history) {
  return history.candidate.empty() ? nullptr : history.candidate.back();
}

}  // namespace vmcost::tool
