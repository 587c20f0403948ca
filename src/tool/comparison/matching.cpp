#include "tool/comparison/matching.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/exit_code.hpp"
#include "tool/comparison/track.hpp"

namespace vmcost::tool {
namespace {

using Runs = std::vector<const Run*>;

bool has_allocator(const Run* run) { return run->context.find("allocator_label").has_value(); }

bool same_file(const Run& a, const Run& b) {
  std::error_code ignored;
  return std::filesystem::equivalent(a.file, b.file, ignored);
}

/// `compare results results/latest` must not count the new run among the earlier ones.
Runs earlier_runs(const StoredRuns& baseline, const StoredRuns& candidate) {
  Runs others = addresses_of(baseline.runs);
  std::erase_if(others, [&](const Run* run) {
    return std::ranges::any_of(candidate.runs, [&](const Run& other) { return same_file(*run, other); });
  });
  return others.empty() ? addresses_of(baseline.runs) : others;
}

/// The track that a new run continues, or null.
const Track* track_for(const Run& run, const std::vector<Track>& tracks) {
  const auto cases = run.by_name();
  const auto is_kin = [&](const Run* old) {
    // Other programs' files have no label, and are often named after a date or a commit.
    return old->label() == run.label() ||
           (!has_allocator(&run) && !has_allocator(old) &&
            std::ranges::any_of(old->cases, [&](const CaseResult& entry) { return cases.contains(entry.name); }));
  };
  std::vector<const Track*> kin;
  for (const Track& track : tracks) {
    if (std::ranges::any_of(track.runs, is_kin)) {
      kin.push_back(&track);
    }
  }
  return kin.empty() ? nullptr : &track_continued(kin, run);
}

Match labelled(Runs baseline, Runs candidate) {
  return {(baseline.empty() ? candidate : baseline).back()->label(),
          (candidate.empty() ? baseline : candidate).back()->label(), std::move(baseline), std::move(candidate)};
}

/// New runs that the earlier ones cannot tell apart are divided too, or a quick arm would hide a slow one.
void add_matches(std::vector<Match>& matches, const Track& track, const Runs& fresh, bool is_one_of_several) {
  const std::vector<Track> parts = tracks_of(fresh, fresh);
  for (const Track& part : parts) {
    Match& match = matches.emplace_back(labelled(track.runs, part.runs));
    if (is_one_of_several) {
      match.baseline_label = match.candidate_label = track.name;
    }
    if (parts.size() > 1) {
      match.candidate_label = part.name + " after " + track.name;
    }
  }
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
  const std::vector<Track> tracks = tracks_of(earlier, addresses_of(candidate.runs));
  std::map<std::pair<std::string, const Track*>, Runs> fresh;
  for (const Run& run : candidate.runs) {
    const Track* track = track_for(run, tracks);
    fresh[{track ? track->name : run.label(), track}].push_back(&run);
  }

  std::vector<Match> matches;
  std::set<const Track*> used;
  for (const auto& [key, runs] : fresh) {
    const Track* track = key.second;
    if (track != nullptr) {
      used.insert(track);
      add_matches(matches, *track, runs, tracks.size() > 1);
    } else if (baseline.is_folder && candidate.is_folder) {
      matches.push_back(labelled({}, runs));
    }
  }
  if (matches.empty()) {
    baseline.is_folder ? no_counterpart(candidate.runs.front(), baseline)
                       : no_counterpart(baseline.runs.front(), candidate);
  }
  if (!baseline.is_folder || !candidate.is_folder) {
    return matches;
  }

  for (const Track& track : tracks) {
    if (used.contains(&track)) {
      continue;
    }
    // An allocator that was tried once, long ago, must not fail every gate from then on, nor must another machine.
    const Run& last = *track.runs.back();
    const bool in_latest = last.file.parent_path() == earlier.back()->file.parent_path();
    const auto supersedes = [&](const Track* other) {
      return other->runs.size() > 1 && other->runs.back()->context.time() > last.context.time();
    };
    const auto is_beside = [&](const Track* other) { return other->machine == track.machine; };
    if (std::ranges::any_of(used, is_beside) && (in_latest || std::ranges::none_of(used, supersedes))) {
      matches.push_back({track.name, track.name, track.runs, {}});
    } else {
      notes.push_back(fmt::format("'{}' is left out, as no new run continues it.", track.name));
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
