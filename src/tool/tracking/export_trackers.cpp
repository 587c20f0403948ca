#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/exit_code.hpp"
#include "text/wording.hpp"
#include "tool/tracking/export.hpp"

namespace vmcost::tool {
namespace {

using nlohmann::json;

std::string tracked_name(const Record& record, bool labelled) {
  return labelled ? record.run->label() + "/" + record.entry->name : record.entry->name;
}

/// In ASCII, so that no name can steer a terminal.
std::string text_of(const json& document) { return document.dump(2, ' ', true, json::error_handler_t::replace) + "\n"; }

/// Bencher's built-in measure for a time in nanoseconds is `latency`.
std::string bencher_measure(std::string_view metric) {
  if (metric == "latency") {
    return "latency counter";
  }
  return std::string(metric == real_time ? "latency" : metric);
}

void check_bencher_length(std::string_view name, std::size_t most) {
  if (name.size() > most) {
    throw support::InputError(fmt::format("Bencher takes a name of at most {} characters here: '{}'", most, name));
  }
}

Estimate with_floor(const Record& record) {
  const double floor = record.meaning.floor;
  const auto lift = [&](double value) { return floor > 0 ? std::max(value, floor) : value; };
  const auto& [value, interval] = record.estimate;
  return {lift(value), interval ? std::optional(Interval{lift(interval->low), lift(interval->high)}) : std::nullopt};
}

/// The action has one direction for a whole file, so a metric that is better higher is given as its reciprocal.
Estimate reciprocal(const Estimate& estimate) {
  Estimate inverse{1 / estimate.value};
  if (estimate.interval && estimate.interval->low > 0) {
    inverse.interval = {1 / estimate.interval->high, 1 / estimate.interval->low};
  }
  return inverse;
}

}  // namespace

std::string to_bencher(std::span<const Record> records, bool labelled) {
  json document = json::object();
  for (const Record& record : records) {
    const std::string name = tracked_name(record, labelled);
    check_bencher_length(name, 1024);
    check_bencher_length(record.metric, 64);
    json& metric = document[name][bencher_measure(record.metric)];
    const auto [value, interval] = with_floor(record);
    metric["value"] = value;
    if (interval) {
      metric["lower_value"] = interval->low;
      metric["upper_value"] = interval->high;
    }
  }
  return text_of(document);
}

bool is_for_github_action(const Record& record) { return record.meaning.better != schema::Direction::unknown; }

std::string to_github_action(std::span<const Record> records, bool labelled) {
  json document = json::array();
  for (const Record& record : records) {
    const bool inverted = record.meaning.better == schema::Direction::higher;
    const auto [value, interval] = inverted ? reciprocal(with_floor(record)) : with_floor(record);
    // The action divides one figure by another, which says nothing about one below zero.
    if (!is_for_github_action(record) || !std::isfinite(value) || value < 0) {
      continue;
    }
    std::string name = tracked_name(record, labelled);
    if (record.metric != real_time) {
      name += fmt::format(" {}{}", inverted ? "1/" : "", record.metric);
    }
    json item{{"name", name},
              {"unit", fmt::format(fmt::runtime(inverted ? "1/({})" : "{}"), unit_name(record.meaning.unit))},
              {"value", value},
              {"extra", fmt::format("{}: {}\n{}", record.metric, readable(record.meaning.unit, record.estimate.value),
                                    counted(std::max<std::size_t>(record.rounds, 1), "round"))}};
    if (interval) {
      item["range"] = fmt::format("± {:.4g}", std::max(interval->high - value, value - interval->low));
    }
    document.push_back(std::move(item));
  }
  return text_of(document);
}

}  // namespace vmcost::tool
