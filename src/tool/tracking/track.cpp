#include "tool/tracking/track.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <regex>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace vmcost::tool {
namespace {

/// Two runs are too few to show a habit: a job may well measure twice.
constexpr std::size_t several = 3;

std::string joined(std::vector<std::string> parts, std::string_view separator = ", ") {
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, separator));
}

/// Something in which runs may differ, and which of its kind it is. Of equally good ones, the first gives the name.
enum class Source { words_in_path, context, number_in_path };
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
    std::size_t numbers = 0;
    for (std::sregex_iterator match(part.begin(), part.end(), token), end; match != end; ++match) {
      if ((*match)[1].matched) {
        traits[{Source::number_in_path, fmt::format("{} {}", height, ++numbers)}] = match->str();
      } else {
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
  explicit Sorter(std::span<const Run> runs) {
    for (const Run& run : runs) {
      traits_[&run] = traits_of(run);
    }
  }

  /// Divides the track until nothing tells its runs apart. Each part's `name` gains what did.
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
        Track& arm = open.emplace_back(track);
        arm.runs = runs;
        arm.name = joined({track.name, value});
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

  std::optional<Partition> divide(Track& track) const {
    const std::map<Trait, Partition> partitions = partitions_of(track.runs);
    const Partition* best = nullptr;
    for (const auto& [trait, partition] : partitions) {
      // The number of a run recurs too, once in each arm, but there are more runs than arms. That of an attempt
      // recurs only now and then.
      const std::size_t values = partition.parts.size();
      const bool is_serial = trait.first == Source::number_in_path &&
                             (values * values > track.runs.size() || 2 * partition.returns < track.runs.size());
      if (partition.takes_turns() && !is_serial && (!best || partition.returns > best->returns)) {
        best = &partition;
      }
    }
    if (best) {
      return *best;
    }
    for (const auto& entry : partitions) {
      if (const Partition& by_path = entry.second; entry.first.first == Source::words_in_path && by_path.lasts()) {
        const auto agrees = [&](const auto& other) {
          return other.first.first == Source::context &&
                 std::ranges::is_permutation(other.second.parts, by_path.parts,
                                             [](const auto& a, const auto& b) { return a.second == b.second; });
        };
        track.stands_apart = true;
        track.is_undecided = track.is_undecided || std::ranges::none_of(partitions, agrees);
        return by_path;
      }
    }
    return std::nullopt;
  }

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
  if (first.context.find("allocator_label") || (recurs && arm.runs.size() > 1)) {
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
    const std::string rest = joined({track.name == track.label ? "" : track.name, other_program ? track.program : "",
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

std::vector<Track> tracks_of(std::span<const Run> runs) {
  std::map<std::pair<std::string, std::string>, std::vector<const Run*>> subjects;
  for (const Run& run : runs) {
    subjects[{run.context.find("allocator_label").value_or(""), program_of(&run)}].push_back(&run);
  }
  const Sorter sorter(runs);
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
