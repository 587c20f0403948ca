#include "tool/comparison/track.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <regex>
#include <set>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/exit_code.hpp"

namespace vmcost::tool {
namespace {

/// Two runs are too few to show a habit: a job may well measure twice.
constexpr std::size_t several = 3;

std::string joined(std::vector<std::string> parts, std::string_view separator = ", ") {
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, separator));
}

/// Something in which runs may differ, and which of its kind it is. Of equally good ones, the first gives the name.
enum class Source { words_in_path, context, token_in_path };
using Trait = std::pair<Source, std::string>;
using Traits = std::map<Trait, std::string>;

/// The keys that say which machine it was, or that vary among machines of one kind, name no arm.
bool may_name_an_arm(const std::string& key) {
  constexpr auto others = std::to_array<std::string_view>(
      {"host_name", "cpu_model", "architecture", "num_cpus", "usable_cpus", "caches", "mitigations", "memory_total",
       "label.commit", "incomplete", "allocator_free_cases_from", "file_system"});
  return !is_ever_changing(key) && std::ranges::find(others, key) == others.end();
}

Traits traits_of(const Run& run) {
  static const std::regex date(R"(20\d\d([-_/.]?[01]\d)([-_/.]?[0-3]\d)([-_T ]?\d\d([-_:]?\d\d){1,2})?)");
  // A number is a commit's hash, a version or plain digits, and all else is a word.
  static const std::regex token(R"(((?:g?[\da-f]{7,}|[a-f]*\d[\da-f]*(?:\.\d+)*)(?![\da-z])|\d+)|[^-_. \d]+)",
                                std::regex::icase);
  Traits traits;
  for (const auto& [key, value] : run.context.values) {
    if (may_name_an_arm(key)) {
      traits[{Source::context, key}] = key + '=' + value.text;
    }
  }
  const auto file = std::filesystem::path(run.file).replace_extension().lexically_normal();
  const std::filesystem::path undated = std::regex_replace(file.string(), date, "0");
  auto height = std::distance(undated.begin(), undated.end());
  for (const std::string part : undated) {
    std::vector<std::string> words;
    std::size_t tokens = 0;
    for (std::sregex_iterator match(part.begin(), part.end(), token), end; match != end; ++match) {
      traits[{Source::token_in_path, fmt::format("{} {}", height, ++tokens)}] = match->str();
      if (!(*match)[1].matched) {
        words.push_back(match->str());
      }
    }
    traits[{Source::words_in_path, std::to_string(height--)}] = joined(words, "-");
  }
  return traits;
}

/// Runs by the value that they have of something.
struct Partition {
  std::map<std::string, std::vector<const Run*>> parts;
  /// How often a value came back after another.
  std::size_t returns = 0;

  template <class ValueOf>
  Partition(const std::vector<const Run*>& runs, const ValueOf& value_of) {
    const Run* previous = nullptr;
    for (const Run* run : runs) {
      std::vector<const Run*>& part = parts[value_of(run)];
      returns += !part.empty() && part.back() != previous ? 1U : 0U;
      part.push_back(previous = run);
    }
  }

  /// An upgrade that was rolled back is one return, and jobs that overlap make a few among many values.
  bool takes_turns() const { return parts.size() > 1 && returns >= 2 * (parts.size() - 1); }
  bool lasts() const {
    return std::ranges::count_if(parts, [](const auto& part) { return part.second.size() >= several; }) > 1;
  }
};

class Sorter {
 public:
  Sorter(const std::vector<const Run*>& runs, const std::vector<const Run*>& later) {
    for (const Run* run : runs) {
      traits_[run] = traits_of(*run);
    }
    for (const Run* run : later) {
      for (const auto& [trait, value] : traits_of(*run)) {
        later_values_[trait].insert(value);
      }
    }
  }

  /// Divides the track until nothing tells its runs apart. Each part's `arm` gains what did.
  std::vector<Track> arms_of(const Track& whole) const {
    std::vector<Track> arms;
    for (std::vector<Track> open{whole}; !open.empty();) {
      Track track = std::move(open.back());
      open.pop_back();
      const std::optional<Partition> partition = divide(track);
      if (!partition) {
        arms.insert(arms.begin(), std::move(track));
        continue;
      }
      for (const auto& [value, runs] : partition->parts) {
        Track& part = open.emplace_back(track);
        part.runs = runs;
        part.arm = joined({track.arm, value});
      }
    }
    return arms;
  }

 private:
  std::map<Trait, Partition> partitions_of(const std::vector<const Run*>& runs) const {
    std::map<Trait, Partition> partitions;
    for (const Run* run : runs) {
      for (const auto& entry : traits_.at(run)) {
        partitions.try_emplace(entry.first, runs, [&](const Run* other) {
          const Traits& traits = traits_.at(other);
          return traits.contains(entry.first) ? traits.at(entry.first) : "";
        });
      }
    }
    return partitions;
  }

  /// Whether the later runs have a name that only some earlier ones have, or several of their values of a key.
  bool recurs_later(const Trait& trait, const Partition& partition) const {
    const auto later = later_values_.find(trait);
    if (later == later_values_.end() || trait.first == Source::token_in_path || partition.parts.size() < 2) {
      return false;
    }
    return std::ranges::count_if(later->second, [&](const std::string& value) {
             return !value.empty() && partition.parts.contains(value);
           }) > (trait.first == Source::context ? 1 : 0);
  }

  /// Whether most of the paths come again with only this token changed, as in `gcc-12/01` and `gcc-13/01`.
  bool has_twins(const Trait& token, const std::vector<const Run*>& runs) const {
    std::set<Traits> rests;
    for (const Run* run : runs) {
      Traits rest = traits_.at(run);
      std::erase_if(rest, [&](const auto& it) { return it.first == token || it.first.first != Source::token_in_path; });
      rests.insert(std::move(rest));
    }
    return 3 * rests.size() <= 2 * runs.size();
  }

  std::optional<Partition> divide(Track& track) const {
    const std::map<Trait, Partition> partitions = partitions_of(track.runs);
    const Partition* best = nullptr;
    for (const auto& [trait, partition] : partitions) {
      // The number of a run recurs too, once in each arm, but there are more runs than arms. That of an attempt
      // recurs only now and then.
      const std::size_t values = partition.parts.size();
      const bool is_serial = trait.first == Source::token_in_path &&
                             (values * values > track.runs.size() || 2 * partition.returns < track.runs.size());
      const bool is_arm = (partition.takes_turns() && !is_serial) || recurs_later(trait, partition);
      if (is_arm && (!best || partition.returns > best->returns)) {
        best = &partition;
      }
    }
    return best ? *best : divide_in_batches(track, partitions);
  }

  /// Paths may also name arms that were measured one after another. Only a key that agrees with them proves it.
  std::optional<Partition> divide_in_batches(Track& track, const std::map<Trait, Partition>& partitions) const {
    std::map<std::tuple<bool, bool, std::size_t>, const Partition*> by_merit;
    for (const auto& entry : partitions) {
      const Partition& by_path = entry.second;
      const Source source = entry.first.first;
      const auto agrees = [&](const auto& other) {
        return other.first.first == Source::context &&
               std::ranges::is_permutation(other.second.parts, by_path.parts,
                                           [](const auto& a, const auto& b) { return a.second == b.second; });
      };
      const bool is_named = source == Source::words_in_path;
      // Runs without dates are in the order of their paths, so they cannot be seen to take turns.
      if (source != Source::context && by_path.lasts() &&
          (is_named || !track.runs.back()->context.time() || has_twins(entry.first, track.runs))) {
        by_merit.try_emplace({std::ranges::any_of(partitions, agrees), is_named, by_path.returns}, &by_path);
      }
    }
    if (by_merit.empty()) {
      return std::nullopt;
    }
    const auto& [merit, best] = *by_merit.rbegin();
    track.stands_apart = true;
    track.is_undecided = track.is_undecided || !std::get<0>(merit);
    return *best;
  }

  std::map<Trait, std::set<std::string>> later_values_;
  std::map<const Run*, Traits> traits_;
};

std::string program_of(const Run* run) {
  return std::filesystem::path(run->context.find("executable").value_or("")).filename().string();
}

Partition by_machine(const std::vector<const Run*>& runs) {
  const auto host_of = [](const Run* run) { return run->context.find("host_name").value_or(""); };
  const Partition hosts(runs, host_of);
  return {runs, [&](const Run* run) {
            const std::string host = hosts.parts.at(host_of(run)).size() >= several ? host_of(run) : "";
            return run->context.find("label.machine").value_or(joined({host, hardware_of(run->context)}));
          }};
}

/// Other programs' files are either named for what they hold (`*/jemalloc.json`) or for when they were made.
std::string label_of(const Track& arm) {
  const Run& first = *arm.runs.front();
  const bool recurs = std::ranges::all_of(arm.runs, [&](const Run* run) { return run->label() == first.label(); });
  if (first.context.find("allocator_label") || (recurs && (arm.runs.size() > 1 || arm.arm == first.label()))) {
    return first.label();
  }
  return arm.program.empty() ? "benchmarks" : arm.program;
}

void give_names(std::vector<Track>& tracks) {
  std::multiset<std::string> taken;
  for (Track& track : tracks) {
    const bool other_machine = std::ranges::any_of(tracks, [&](const Track& t) { return t.machine != track.machine; });
    const bool other_program = std::ranges::any_of(
        tracks, [&](const Track& t) { return t.label == track.label && t.program != track.program; });
    const std::string rest = joined({track.arm == track.label ? "" : track.arm, other_program ? track.program : "",
                                     other_machine ? track.machine : ""});
    track.name = rest.empty() ? track.label : fmt::format("{} ({})", track.label, rest);
    const std::size_t twins = taken.count(*taken.insert(track.name));
    track.name += twins > 1 ? fmt::format(" #{}", twins) : "";
  }
}

}  // namespace

std::string hardware_of(const Context& context) {
  const std::string cpus = context.find("usable_cpus").value_or(context.find("num_cpus").value_or(""));
  return joined({context.find("cpu_model").value_or(context.find("architecture").value_or("")),
                 cpus.empty() ? "" : fmt::format("{} CPU{}", cpus, cpus == "1" ? "" : "s")});
}

const Track& track_continued(const std::vector<const Track*>& tracks, const Run& run) {
  const Traits traits = traits_of(run);
  const auto likeness = [&](const Track* track) {
    const auto is_shared = [&](const auto& it) {
      return traits.contains(it.first) && traits.at(it.first) == it.second;
    };
    return std::pair(track->program == program_of(&run),
                     std::ranges::count_if(traits_of(*track->runs.back()), is_shared));
  };
  const auto nearness = [&](const Track* track) {
    const Context& last = track->runs.back()->context;
    const auto shares = [&](std::string_view key) { return last.find(key) == run.context.find(key); };
    return std::tuple(shares("label.machine"), hardware_of(last) == hardware_of(run.context), shares("host_name"),
                      track->runs.back());
  };
  const Track* likest = std::ranges::max(tracks, {}, likeness);
  const Track* nearest = likest;
  for (const Track* other : tracks) {
    if (other->arm == likest->arm && other->program == likest->program) {
      nearest = std::ranges::max(nearest, other, {}, nearness);
    } else if (likeness(other) == likeness(likest)) {
      throw support::InputError(
          fmt::format("{}: nothing shows whether it continues the runs of '{}' or of '{}'; give only one of them as "
                      "the earlier runs",
                      run.file.string(), likest->name, other->name));
    }
  }
  return *nearest;
}

std::vector<const Run*> addresses_of(std::span<const Run> runs) {
  std::vector<const Run*> addresses(runs.size());
  std::ranges::transform(runs, addresses.begin(), [](const Run& run) { return &run; });
  return addresses;
}

std::vector<Track> tracks_of(const std::vector<const Run*>& runs, const std::vector<const Run*>& later) {
  std::map<std::pair<std::string, std::string>, std::vector<const Run*>> subjects;
  for (const Run* run : runs) {
    subjects[{run->context.find("allocator_label").value_or(""), program_of(run)}].push_back(run);
  }
  const Sorter sorter(runs, later);
  std::vector<Track> tracks;
  for (const auto& [subject, its_runs] : subjects) {
    for (Track& arm : sorter.arms_of({.program = subject.second, .runs = its_runs})) {
      arm.label = label_of(arm);
      const Partition machines = by_machine(arm.runs);
      for (const auto& [machine, made_there] : machines.parts) {
        Track& track = tracks.emplace_back(arm);
        track.machine = machine;
        track.runs = made_there;
      }
    }
  }
  std::ranges::sort(tracks, {}, [](const Track& track) { return track.runs.front(); });
  // Folders that hold the runs of different machines leave nothing to decide.
  for (Track& track : tracks) {
    track.is_undecided = track.is_undecided && std::ranges::any_of(tracks, [&](const Track& other) {
                           return &other != &track && other.stands_apart && other.machine == track.machine;
                         });
  }
  give_names(tracks);
  return tracks;
}

}  // namespace vmcost::tool
