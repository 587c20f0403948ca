#include "tool/comparison/matching.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/exit_code.hpp"

namespace vmcost::tool {
namespace {

using Runs = std::vector<const Run*>;
using Groups = std::map<std::string, Runs>;

bool has_allocator(const Run* run) { return run->context.find("allocator_label").has_value(); }

bool same_file(const Run& a, const Run& b) {
  std::error_code ignored;
  return std::filesystem::equivalent(a.file, b.file, ignored);
}

/// `compare results results/latest` must not count the new run among the earlier ones.
Runs earlier_runs(const StoredRuns& baseline, const StoredRuns& candidate) {
  Runs all;
  Runs others;
  for (const Run& run : baseline.runs) {
    all.push_back(&run);
    if (std::ranges::none_of(candidate.runs, [&](const Run& other) { return same_file(run, other); })) {
      others.push_back(&run);
    }
  }
  return others.empty() ? all : others;
}

bool shares_a_case(const Run& run, const std::map<std::string_view, const CaseResult*>& cases) {
  return std::ranges::any_of(run.cases, [&](const CaseResult& entry) { return cases.contains(entry.name); });
}

/// Other programs' files have no label, and are often named after a date or a commit.
Runs baseline_for(const std::string& label, const Groups& fresh, const Runs& earlier) {
  const Run* newest = fresh.at(label).back();
  const auto cases = newest->by_name();
  const bool named_alike = std::ranges::any_of(earlier, [&](const Run* run) { return run->label() == label; });
  Runs found;
  std::ranges::copy_if(earlier, std::back_inserter(found), [&](const Run* run) {
    if (named_alike || has_allocator(newest) || has_allocator(run)) {
      return run->label() == label;
    }
    return !fresh.contains(run->label()) && shares_a_case(*run, cases);
  });
  return found;
}

Match labelled(Runs baseline, Runs candidate) {
  return {(baseline.empty() ? candidate : baseline).back()->label(),
          (candidate.empty() ? baseline : candidate).back()->label(), std::move(baseline), std::move(candidate)};
}

[[noreturn]] void no_counterpart(const Run& file, const StoredRuns& folder) {
  std::set<std::string> labels;
  std::ranges::transform(folder.runs, std::inserter(labels, labels.end()), &Run::label);
  throw support::InputError(fmt::format(
      "{}: the folder has no run of '{}' to compare it with, only of {}; name two files to compare across labels",
      file.file.string(), file.label(), fmt::join(labels, ", ")));
}

/// The cases of the latest runs. A suite may be spread over several files, so an older file counts too as long as no
/// later one has any of its cases.
std::unordered_set<std::string_view> latest_cases(const std::vector<const Run*>& runs) {
  std::unordered_set<std::string_view> names;
  for (std::size_t i = runs.size(); i-- > 0;) {
    const std::vector<CaseResult>& cases = runs[i]->cases;
    if (std::ranges::none_of(cases, [&](const CaseResult& entry) { return names.contains(entry.name); })) {
      std::ranges::for_each(cases, [&](const CaseResult& entry) { names.insert(entry.name); });
    }
  }
  return names;
}

}  // namespace

std::vector<Match> match_runs(const StoredRuns& baseline, const StoredRuns& candidate,
                              std::vector<std::string>& notes) {
  if (!baseline.is_folder && !candidate.is_folder) {
    return {labelled({&baseline.runs.front()}, {&candidate.runs.front()})};
  }
  const Runs earlier = earlier_runs(baseline, candidate);
  Groups fresh;
  for (const Run& run : candidate.runs) {
    fresh[run.label()].push_back(&run);
  }

  std::vector<Match> matches;
  std::set<const Run*> used;
  for (const auto& [label, runs] : fresh) {
    Runs found = baseline_for(label, fresh, earlier);
    used.insert(found.begin(), found.end());
    if (!found.empty() || (baseline.is_folder && candidate.is_folder)) {
      matches.push_back(labelled(std::move(found), runs));
    }
  }
  if (matches.empty()) {
    baseline.is_folder ? no_counterpart(candidate.runs.front(), baseline)
                       : no_counterpart(baseline.runs.front(), candidate);
  }
  if (!baseline.is_folder || !candidate.is_folder) {
    return matches;
  }

  Groups unmatched;
  for (const Run* run : earlier) {
    if (!used.contains(run)) {
      unmatched[run->label()].push_back(run);
    }
  }
  for (const auto& [label, runs] : unmatched) {
    // An allocator that was tried once, long ago, must not fail every gate from then on.
    const bool in_latest = runs.back()->file.parent_path() == earlier.back()->file.parent_path();
    const bool superseded = std::ranges::any_of(used, [&](const Run* run) {
      return run->context.time() > runs.back()->context.time() &&
             std::ranges::count(earlier, run->label(), &Run::label) > 1;
    });
    if (in_latest || !superseded) {
      matches.push_back(labelled(runs, {}));
    } else {
      notes.push_back(fmt::format("'{}' is left out: neither the new run nor the latest earlier one has it.", label));
    }
  }
  return matches;
}

std::vector<CaseHistory> case_histories(const Match& match) {
  std::vector<CaseHistory> histories;
  std::unordered_map<std::string_view, std::size_t> index;
  const auto gather = [&](const std::vector<const Run*>& runs, std::vector<const CaseResult*> CaseHistory::* side) {
    for (const Run* run : runs) {
      for (const CaseResult& entry : run->cases) {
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

const CaseResult* CaseHistory::current_baseline() const {
  const auto ends_skipped = [](const auto& side) { return !side.empty() && side.back()->status == Status::skipped; };
  if (ends_skipped(baseline) && ends_skipped(candidate)) {
    return baseline.back();
  }
  const CaseResult* current = nullptr;
  for (const CaseResult* entry : baseline) {
    if (!current || entry->status == Status::measured || current->status != Status::measured) {
      current = entry;
    }
  }
  return current;
}

}  // namespace vmcost::tool
