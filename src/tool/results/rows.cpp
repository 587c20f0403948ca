#include "tool/results/rows.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/exit_code.hpp"

namespace vmcost::tool {
namespace {

using nlohmann::json;
using support::InputError;

/// The numbers in a row that are not metrics.
constexpr auto bookkeeping = std::to_array<std::string_view>(
    {"family_index", "iterations", "per_family_instance_index", "repetition_index", "repetitions", "threads"});
constexpr auto statistics = std::to_array<std::string_view>({"mean", "median", "stddev", "cv"});

std::string text_in(const json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

/// Google Benchmark writes counters beside its own keys, so one of them may be a number, and then is no flag.
bool flag_in(const json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && (*found == true || *found == "true");
}

double number_in(const json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_number() ? found->get<double>() : 0;
}

const json& array_in(const json& object, const char* key) {
  static const json none = json::array();
  const auto found = object.find(key);
  return found != object.end() && found->is_array() ? *found : none;
}

std::vector<double> numbers_in(const json& object, const char* key) {
  std::vector<double> numbers;
  for (const json& value : array_in(object, key)) {
    if (!value.is_number()) {
      throw InputError(fmt::format("context.traces: '{}' holds something that is not a number", key));
    }
    numbers.push_back(value.get<double>());
  }
  return numbers;
}

double nanoseconds_per_unit(const json& row) {
  constexpr auto units = std::to_array<std::pair<std::string_view, double>>(
      {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"μs", 1e3}, {"ms", 1e6}, {"s", 1e9}});
  if (!row.contains("time_unit")) {
    return 1;
  }
  const std::string unit = text_in(row, "time_unit");
  for (const auto& [name, scale] : units) {
    if (name == unit) {
      return scale;
    }
  }
  throw InputError(fmt::format("unknown time_unit '{:.40}'; it must be ns, us, ms or s", unit));
}

bool is_time(std::string_view metric) { return metric == real_time || metric == schema::cpu_time; }

template <class Visit>
void for_each_metric(const json& row, const Visit& visit) {
  for (const auto& [key, field] : row.get_ref<const json::object_t&>()) {
    if (key == real_time && (field.is_string() || field.is_boolean() || field.is_object())) {
      throw InputError("real_time is not a number");
    }
    if (field.is_number() && std::ranges::find(bookkeeping, key) == bookkeeping.end()) {
      const double value = field.template get<double>() * (is_time(key) ? nanoseconds_per_unit(row) : 1);
      if (std::isfinite(value)) {
        visit(key, value);
      }
    }
  }
}

/// A benchmark that never set its manual time reports 0, which every later command would take for an improvement.
bool is_no_time(std::string_view metric, double value) { return is_time(metric) && value <= 0; }

/// `BM_a_mean` as `BM_a` and `mean`.
std::pair<std::string, std::string> split_suffix(const std::string& name) {
  const std::size_t at = name.rfind('_');
  return at == std::string::npos ? std::pair(name, std::string()) : std::pair(name.substr(0, at), name.substr(at + 1));
}

bool is_statistic(std::string_view suffix) { return std::ranges::find(statistics, suffix) != statistics.end(); }

void record(Aggregates& aggregates, std::string_view statistic, double value) {
  if (statistic == "mean") {
    aggregates.mean = value;
  } else if (statistic == "median") {
    aggregates.median = value;
  } else if (statistic == "stddev") {
    aggregates.stddev = value;
  }
}

void record_all(std::map<std::string, Aggregates>& by_metric, std::string_view statistic, const json& row) {
  const auto count = static_cast<std::size_t>(std::clamp(number_in(row, "repetitions"), 0.0, 1e9));
  for_each_metric(row, [&](const std::string& key, double value) {
    if (statistic == "stddev" || !is_no_time(key, value)) {
      record(by_metric[key], statistic, value);
      by_metric[key].count = count;
    }
  });
}

/// Old files give the threads only at the end of the name.
double threads_of(const json& row, const std::string& name) {
  constexpr std::string_view axis = "/threads:";
  double threads = number_in(row, "threads");
  if (const std::size_t at = name.rfind(axis); threads == 0 && at != std::string::npos) {
    std::from_chars(name.data() + at + axis.size(), name.data() + name.size(), threads);
  }
  return threads > 1 && threads < 1e6 ? threads : 1;
}

bool is_complexity(const json& row) {
  return row.contains("big_o") || (row.contains("rms") && !row.contains("real_time"));
}

}  // namespace

// Newer files number their benchmarks. In others, a repetition that comes again belongs to another benchmark. The
// oldest say neither, and there all rows of a name are taken as its repetitions.
CaseCollector::Key CaseCollector::key_of(const json& row, std::string name, const std::string& statistic) {
  if (row.contains("family_index")) {
    return {std::move(name), number_in(row, "family_index"), number_in(row, "per_family_instance_index")};
  }
  const bool is_numbered = !statistic.empty() || row.contains("repetition_index");
  const double earlier =
      is_numbered ? seen_[fmt::format("{}\n{}{}", name, statistic, number_in(row, "repetition_index"))]++ : 0;
  return {std::move(name), earlier, 0};
}

CaseCollector::Entry& CaseCollector::entry(const Key& key) {
  const auto [found, added] = index_.try_emplace(key, entries_.size());
  if (added) {
    entries_.push_back({.collected = {.name = std::get<0>(key)}});
  }
  return entries_[found->second];
}

CaseCollector::Entry* CaseCollector::find(const std::string& name) {
  const auto first = index_.lower_bound({name, -HUGE_VAL, 0});
  return first != index_.end() && std::get<0>(first->first) == name ? &entries_[first->second] : nullptr;
}

CaseCollector::Entry& CaseCollector::entry(const std::string& name) {
  Entry* found = find(name);
  return found ? *found : entry(Key{name, 0, 0});
}

void CaseCollector::add_row(const json& row) {
  std::string name = row.is_object() ? text_in(row, "name") : "";
  if (name.empty()) {
    throw InputError("a row of 'benchmarks' has no name");
  }
  if (is_complexity(row)) {
    return;
  }
  const std::string type = text_in(row, "run_type");
  std::string statistic = text_in(row, "aggregate_name");
  if (statistic.empty() && type == "aggregate") {
    statistic = split_suffix(name).second;
  }
  const std::string base = name.ends_with("_" + statistic) ? name.substr(0, name.size() - statistic.size() - 1) : name;
  // A program's own statistic, such as `min`, is a case by itself, unless the file has more to say of its benchmark.
  const bool is_custom = !statistic.empty() && !is_statistic(statistic);
  if (!statistic.empty()) {
    name = is_custom ? base + "_" + std::exchange(statistic, "") : base;
  }

  Entry& target = entry(key_of(row, std::move(name), statistic));
  CaseResult& collected = target.collected;
  collected.threads = threads_of(row, collected.name);
  target.untyped = type.empty() && statistic.empty();
  target.statistic_of = is_custom ? std::optional(base) : std::nullopt;
  if (collected.label.empty()) {
    collected.label = text_in(row, "label");
  }
  if (flag_in(row, "error_occurred")) {
    if (std::exchange(collected.status, Status::error) != Status::error) {
      collected.reason = text_in(row, "error_message");
    }
  } else if (flag_in(row, "skipped")) {
    if (collected.status != Status::error) {
      collected.status = Status::skipped;
      collected.reason = text_in(row, "skip_message");
    }
  } else if (statistic.empty()) {
    for_each_metric(row, [&](const std::string& key, double value) {
      if (!is_no_time(key, value)) {
        collected.metrics[key].add(target.rounds, value);
      }
    });
    ++target.rounds;
  } else if (target.rounds == 0) {
    record_all(target.aggregates, statistic, row);
  }
}

void CaseCollector::add_context(const json& context) {
  for (const json& skip : array_in(context, "skipped")) {
    if (!skip.is_object() || text_in(skip, "name").empty()) {
      throw InputError("context.skipped: an entry has no name");
    }
    if (CaseResult& collected = entry(text_in(skip, "name")).collected; collected.status != Status::error) {
      collected.status = Status::skipped;
      collected.reason = text_in(skip, "reason");
    }
  }
  for (const json& trace : array_in(context, "traces")) {
    if (Entry* found = find(text_in(trace, "name"))) {
      found->collected.traces.push_back({number_in(trace, "span_ns"), number_in(trace, "release_ns"),
                                         number_in(trace, "drain_ns"), numbers_in(trace, "latency_ns"),
                                         numbers_in(trace, "idle_latency_ns")});
    }
  }
}

// A benchmark may really be called `BM_running_mean`. Old files always have `_mean` and `_stddev` together.
void CaseCollector::fold_untyped_aggregates() {
  const std::size_t count = entries_.size();
  for (std::size_t i = 0; i < count; ++i) {
    const auto [base, statistic] = split_suffix(entries_[i].collected.name);
    if (!entries_[i].untyped || !is_statistic(statistic) ||
        (find(base) == nullptr && (find(base + "_mean") == nullptr || find(base + "_stddev") == nullptr))) {
      continue;
    }
    Entry& target = entry(base);
    Entry& source = entries_[i];
    source.dropped = true;
    for (const auto& [metric, samples] : source.collected.metrics) {
      record(target.aggregates[metric], statistic, samples.typical());
    }
  }
}

void CaseCollector::number_twins() {
  const std::string* previous = nullptr;
  std::size_t number = 1;
  for (const auto& [key, place] : index_) {
    const std::string& name = std::get<0>(key);
    if (previous == nullptr || *previous != name) {
      previous = &name;
      number = 1;
      continue;
    }
    do {
      entries_[place].collected.name = fmt::format("{} #{}", name, ++number);
    } while (find(entries_[place].collected.name) != nullptr);
  }
}

std::vector<CaseResult> CaseCollector::finish(schema::Origin origin) && {
  fold_untyped_aggregates();
  number_twins();
  std::vector<CaseResult> cases;
  cases.reserve(entries_.size());
  for (Entry& each : entries_) {
    if (each.dropped || (each.statistic_of && find(*each.statistic_of) != nullptr)) {
      continue;
    }
    CaseResult& collected = cases.emplace_back(std::move(each.collected));
    for (const auto& [metric, aggregates] : each.aggregates) {
      if (each.rounds == 0 && (aggregates.mean || aggregates.median)) {
        collected.metrics[metric].aggregates = aggregates;
      }
    }
    collected.origin = origin;
    if (origin == schema::Origin::vmcost) {
      collected.metrics.erase(std::string(schema::cpu_time));
    }
    if (collected.status == Status::skipped && !collected.metrics.empty()) {
      collected.status = Status::measured;
      collected.reason.clear();
    } else if (collected.status == Status::measured && collected.metrics.empty()) {
      collected.status = Status::skipped;
      collected.reason = "the file has no figures for it";
    }
  }
  return cases;
}

}  // namespace vmcost::tool
