#include "tool/comparison/file.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/exit_code.hpp"
#include "tool/results/document.hpp"

namespace vmcost::tool {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Standing, label, allocator, place, figures)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ranking, name, metric, standings, exec)

namespace {

using nlohmann::json;
using nlohmann::ordered_json;
using support::InputError;

constexpr std::string_view format_key = "vmcost_comparison_format";
constexpr double endless = std::numeric_limits<double>::infinity();

ordered_json finite(std::optional<double> value) {
  return value && std::isfinite(*value) ? ordered_json(*value) : ordered_json(nullptr);
}

std::string dump(const ordered_json& value) {
  return value.dump(-1, ' ', false, ordered_json::error_handler_t::replace);
}

ordered_json entry_for(const Comparison& row) {
  const Interval ci = row.interval.value_or(Interval{endless, endless});
  return {{"name", row.name},
          {"metric", row.metric},
          {"baseline", row.baseline},
          {"candidate", row.candidate},
          {"ratio", finite(row.ratio)},
          {"ci", ordered_json::array({finite(ci.low), finite(ci.high)})},
          {"verdict", name_of(row.verdict)},
          {"guarded", row.guard == Guard::guarded},
          {"too_noisy", row.guard == Guard::too_noisy},
          {"in_doubt", row.in_doubt},
          {"bound", finite(row.bound)},
          {"detectable", finite(row.detectable())},
          {"unit", unit_name(row.meaning().unit)},
          {"baseline_value", finite(row.baseline_value)},
          {"candidate_value", finite(row.candidate_value)},
          {"baseline_samples", row.baseline_samples},
          {"candidate_samples", row.candidate_samples},
          {"note", row.note}};
}

std::optional<double> number(const json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<double>());
}

std::size_t count_in(const json& entry, const char* key) {
  return static_cast<std::size_t>(std::clamp(entry.value(key, 0.0), 0.0, 1e15));
}

/// Without the library's number for the error.
std::string_view cause_of(const json::exception& error) {
  const std::string_view message = error.what();
  return message.substr(message.find("] ") + 2);
}

Comparison comparison_from(const json& entry, schema::Origin origin, std::size_t index) try {
  const auto verdict = from_name<Verdict>(entry.at("verdict").get<std::string>());
  if (!verdict) {
    throw InputError(fmt::format("comparisons[{}]: unknown verdict", index));
  }
  Comparison row{.name = entry.at("name"),
                 .metric = entry.at("metric"),
                 .baseline = entry.at("baseline"),
                 .candidate = entry.at("candidate"),
                 .verdict = *verdict,
                 .ratio = number(entry.at("ratio")),
                 .baseline_value = number(entry.value("baseline_value", json())),
                 .candidate_value = number(entry.value("candidate_value", json())),
                 .baseline_samples = count_in(entry, "baseline_samples"),
                 .candidate_samples = count_in(entry, "candidate_samples"),
                 .note = entry.value("note", ""),
                 .origin = origin,
                 .guard = entry.value("too_noisy", false) ? Guard::too_noisy : Guard::needless,
                 .bound = number(entry.value("bound", json())),
                 .in_doubt = entry.value("in_doubt", false)};
  row.guard = entry.value("guarded", false) ? Guard::guarded : row.guard;
  if (const auto low = number(entry.at("ci").at(0))) {
    row.interval = {*low, number(entry.at("ci").at(1)).value_or(endless)};
  }
  if (!row.ratio && row.has_moved() &&
      std::min(row.baseline_value, row.candidate_value).value_or(0) >= -row.meaning().floor) {
    row.ratio = endless;
  }
  return row;
} catch (const json::exception& error) {
  throw InputError(fmt::format("comparisons[{}]: {}", index, cause_of(error)));
}

ComparisonSet set_from(const json& document) {
  if (document.value(format_key, "1") != "1") {
    throw InputError("its format is newer than this vmcost reads; upgrade vmcost");
  }
  ComparisonSet set{.command = document.value("command", ""),
                    .confidence = document.value("confidence", 0.0),
                    .threshold = document.value("threshold", 0.0),
                    .notes = document.value("notes", std::vector<std::string>())};
  for (const auto& [key, text] : document.value("environment", std::map<std::string, std::string>())) {
    set.context.set(key, text);
  }
  set.rankings = document.value("rankings", set.rankings);
  if (std::ranges::any_of(set.rankings, [](const Ranking& ranking) { return ranking.standings.empty(); })) {
    throw InputError("a ranking has no sides");
  }
  const bool is_ours = set.context.values.empty() || set.context.find("vmcost_format");
  std::map<std::string, schema::Unit> units;
  for (const json& entry : document.at("comparisons")) {
    set.comparisons.push_back(
        comparison_from(entry, is_ours ? schema::Origin::vmcost : schema::Origin::other, set.comparisons.size()));
    for (const schema::Unit unit : {schema::Unit::nanoseconds, schema::Unit::bytes}) {
      if (entry.value("unit", "") == unit_name(unit)) {
        units[set.comparisons.back().metric] = unit;
      }
    }
  }
  set.set_units(units);
  return set;
}

}  // namespace

std::string to_json(const ComparisonSet& set) {
  ordered_json environment = ordered_json::object();
  for (const auto& [key, value] : set.context.values) {
    environment[key] = value.text;
  }
  const ordered_json head{
      {format_key, "1"},    {"command", set.command},    {"confidence", set.confidence}, {"threshold", set.threshold},
      {"notes", set.notes}, {"environment", environment}};
  // One comparison a line, so that grep and diff work on the file, and a large one is never held twice.
  std::string text = "{\n";
  for (const auto& [key, value] : head.items()) {
    text += fmt::format("  \"{}\": {},\n", key, dump(value));
  }
  if (!set.rankings.empty()) {
    text += fmt::format("  \"rankings\": {},\n", dump(json(set.rankings)));
  }
  text += "  \"comparisons\": [";
  for (const Comparison& row : set.comparisons) {
    text += (&row == set.comparisons.data() ? "\n    " : ",\n    ") + dump(entry_for(row));
  }
  return text + "\n  ]\n}\n";
}

std::optional<ComparisonSet> read_comparisons(const std::filesystem::path& file) {
  // A pipe can be read only once, and is left for the reader of results.
  if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) {
    return std::nullopt;
  }
  const json document = read_document(file);
  try {
    if (!document.contains("comparisons") || document.contains("benchmarks")) {
      return std::nullopt;
    }
    return set_from(document);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  } catch (const json::exception& error) {
    throw InputError(fmt::format("{}: not comparisons as vmcost writes them: {}", file.string(), cause_of(error)));
  }
}

}  // namespace vmcost::tool
