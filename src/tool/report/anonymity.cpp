#include "tool/report/anonymity.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "support/allocator_spec.hpp"
#include "support/text.hpp"

namespace vmcost::tool {
namespace {

/// The allocators that were given by path, and the labels that were made from those paths.
class OwnLibraries {
 public:
  void learn(const std::string& spec) {
    const std::string path = spec.substr(0, spec.find(':'));
    const std::size_t slash = path.rfind('/');
    const bool is_library = path.starts_with('/') || path.find(".so", slash) != std::string::npos;
    if (!is_library || path.starts_with("/usr/") || stand_ins_.contains(path)) {
      return;
    }
    const std::string name = path.substr(slash + 1);
    const auto namesakes = std::ranges::count(std::views::values(stand_ins_), "./" + name);
    stand_ins_[path] = "./" + name;
    stand_ins_[support::parse_allocator_spec("./" + support::printable(path)).label] =
        namesakes == 0 ? name : fmt::format("{}_{}", namesakes + 1, name);
  }

  void hide_in(std::string& text) const {
    for (const auto& [own, stand_in] : stand_ins_) {
      for (auto at = text.find(own); at != std::string::npos; at = text.find(own, at + stand_in.size())) {
        text.replace(at, own.size(), stand_in);
      }
    }
  }

 private:
  struct LongerFirst {
    bool operator()(const std::string& a, const std::string& b) const {
      return a.size() != b.size() ? a.size() > b.size() : a < b;
    }
  };

  /// The longest come first, since one path may end in another.
  std::map<std::string, std::string, LongerFirst> stand_ins_;
};

void hide_in_run(Run& run, const OwnLibraries& libraries, std::map<std::string, std::string>& hosts) {
  if (const auto host = run.context.find("host_name")) {
    run.context.set("host_name", hosts.try_emplace(*host, fmt::format("machine {}", hosts.size() + 1)).first->second);
  }
  for (const char* key : {"executable", "allocator_path"}) {
    const std::string path = run.context.find(key).value_or("");
    if (const std::size_t name = path.find_last_of("/\\"); name != std::string::npos && !path.starts_with("/usr/")) {
      run.context.set(key, "./" + path.substr(name + 1));
    }
  }
  for (auto& [key, value] : run.context.values) {
    libraries.hide_in(value.text);
  }
  std::string name = run.file.filename();
  libraries.hide_in(name);
  run.file.replace_filename(name);
}

void hide_in_set(ComparisonSet& set, const OwnLibraries& libraries) {
  std::ranges::for_each(set.notes, [&](std::string& note) { libraries.hide_in(note); });
  for (Comparison& row : set.comparisons) {
    libraries.hide_in(row.baseline);
    libraries.hide_in(row.candidate);
  }
  for (Ranking& ranking : set.rankings) {
    for (Standing& side : ranking.standings) {
      libraries.hide_in(side.label);
      libraries.hide_in(side.allocator);
    }
  }
}

}  // namespace

std::map<std::string, std::string> anonymise(ReportInputs& inputs) {
  OwnLibraries libraries;
  for (const Run& run : inputs.runs) {
    libraries.learn(run.context.find("allocator_spec").value_or(""));
  }
  for (const auto& [file, set] : inputs.comparisons) {
    for (const Ranking& ranking : set.rankings) {
      std::ranges::for_each(ranking.standings, [&](const Standing& side) { libraries.learn(side.allocator); });
    }
    libraries.learn(set.context.find("allocator_spec").value_or(""));
  }
  std::map<std::string, std::string> hosts;
  std::ranges::for_each(inputs.runs, [&](Run& run) { hide_in_run(run, libraries, hosts); });
  std::ranges::for_each(inputs.comparisons, [&](ComparisonFile& file) { hide_in_set(file.set, libraries); });
  return hosts;
}

}  // namespace vmcost::tool
