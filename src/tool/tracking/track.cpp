#include "tool/tracking/track.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace vmcost::tool {
namespace {

std::string joined(std::vector<std::string> parts) {
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string program_of(const Run& run) {
  return std::filesystem::path(run.context.find("executable").value_or("")).filename().string();
}

std::string host_of(const Run& run) { return run.context.find("host_name").value_or(""); }

/// Other programs' files are either named for what they hold (`*/jemalloc.json`) or for when they were made.
std::vector<std::string> labels_of(std::span<const Run> runs) {
  std::map<std::string, std::size_t> uses;
  for (const Run& run : runs) {
    ++uses[run.label()];
  }
  std::vector<std::string> labels;
  for (const Run& run : runs) {
    if (run.context.find("allocator_label") || uses[run.label()] > 1) {
      labels.push_back(run.label());
    } else {
      labels.push_back(program_of(run).empty() ? "benchmarks" : program_of(run));
    }
  }
  return labels;
}

/// The hosts that made several runs of one track. Two are too few: a job may well measure twice.
std::set<std::string> lasting_hosts(std::span<const Run> runs, const std::vector<std::string>& labels) {
  constexpr std::size_t several = 3;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> uses;
  std::set<std::string> hosts;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (++uses[{host_of(runs[i]), labels[i], program_of(runs[i])}] >= several) {
      hosts.insert(host_of(runs[i]));
    }
  }
  return hosts;
}

void give_names(std::vector<Track>& tracks) {
  for (Track& track : tracks) {
    const bool other_machine = std::ranges::any_of(tracks, [&](const Track& t) { return t.machine != track.machine; });
    const bool other_program = std::ranges::any_of(
        tracks, [&](const Track& t) { return t.label == track.label && t.program != track.program; });
    const std::string rest = joined({other_program ? track.program : "", other_machine ? track.machine : ""});
    track.name = rest.empty() ? track.label : fmt::format("{} ({})", track.label, rest);
  }
}

}  // namespace

std::string hardware_of(const Context& context) {
  const std::string cpus = context.find("usable_cpus").value_or(context.find("num_cpus").value_or(""));
  return joined({context.find("cpu_model").value_or(context.find("architecture").value_or("")),
                 cpus.empty() ? "" : fmt::format("{} CPU{}", cpus, cpus == "1" ? "" : "s")});
}

std::vector<Track> tracks_of(std::span<const Run> runs) {
  const std::vector<std::string> labels = labels_of(runs);
  const std::set<std::string> hosts = lasting_hosts(runs, labels);
  std::vector<Track> tracks;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> index;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Run& run = runs[i];
    const std::string host = hosts.contains(host_of(run)) ? host_of(run) : "";
    const Track track{.label = labels[i],
                      .program = program_of(run),
                      .machine = run.context.find("label.machine").value_or(joined({host, hardware_of(run.context)}))};
    const auto [place, is_new] = index.try_emplace({track.label, track.program, track.machine}, tracks.size());
    if (is_new) {
      tracks.push_back(track);
    }
    tracks[place->second].runs.push_back(&run);
  }
  give_names(tracks);
  return tracks;
}

}  // namespace vmcost::tool
