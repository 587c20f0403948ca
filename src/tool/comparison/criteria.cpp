#include "tool/comparison/criteria.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "schema/case_name.hpp"
#include "support/exit_code.hpp"
#include "support/text.hpp"

namespace vmcost::tool {

using schema::Direction;
using support::InputError;

void MetricChoice::add_figure(const std::string& name, Direction better) {
  directions_.emplace(name, better);
  if (text_.empty()) {
    named_.push_back(name);
  }
}

void MetricChoice::add(std::string_view list) {
  constexpr auto suffixes = std::to_array<std::pair<std::string_view, Direction>>(
      {{":lower", Direction::lower}, {":higher", Direction::higher}});
  text_.append(text_.empty() ? "" : ",").append(list);
  for (std::string name : support::split(list, ',')) {
    for (const auto& [suffix, direction] : suffixes) {
      if (name.ends_with(suffix)) {
        name.resize(name.size() - suffix.size());
        directions_[name] = direction;
      }
    }
    if (name.empty()) {
      throw InputError("a metric's name is empty");
    }
    if (name == "all") {
      all_ = true;
    } else if (!was_named(name)) {
      named_.push_back(name);
    }
  }
}

std::vector<std::string> MetricChoice::among(const std::vector<const CaseResult*>& measurements) const {
  std::vector<std::string> chosen;
  std::set<std::string_view> seen;
  // With many threads, old libraries round real_time down to 0. The CPU time then stands in for it, on every side.
  const bool by_cpu_time = std::ranges::any_of(measurements, [](const CaseResult* measurement) {
    const Samples* real = measurement->find(real_time);
    const Samples* cpu = measurement->find(schema::cpu_time);
    return cpu != nullptr && (real == nullptr || real->count() < cpu->count());
  });
  const auto is_judged = [&](std::string_view metric) {
    const CaseResult& entry = *measurements.front();
    const schema::Counter counter = meaning(metric, entry.origin);
    const bool is_replaced = by_cpu_time && metric == real_time;
    const bool is_expected = counter.role == schema::Role::fault && schema::parse_case_name(entry.name).is_control();
    return counter.better != Direction::neither && !is_replaced && !is_expected;
  };
  const auto offer = [&](std::string_view metric, bool by_name) {
    const auto has_it = [&](const CaseResult* measurement) { return measurement->find(metric) != nullptr; };
    if (std::ranges::any_of(measurements, has_it) && !seen.contains(metric) && (by_name || is_judged(metric))) {
      seen.insert(metric);
      chosen.emplace_back(metric);
    }
  };
  if (!measurements.empty() && (all_ || named_.empty())) {
    offer(by_cpu_time ? schema::cpu_time : real_time, false);
    for (const schema::Counter& counter : schema::counters()) {
      if (counter.is_key() && measurements.front()->origin == schema::Origin::vmcost) {
        offer(counter.name, false);
      }
    }
  }
  std::ranges::for_each(named_, [&](std::string_view metric) { offer(metric, true); });
  if (all_) {
    for (const CaseResult* measurement : measurements) {
      std::ranges::for_each(measurement->metrics, [&](const auto& entry) { offer(entry.first, false); });
    }
  }
  return chosen;
}

std::vector<std::string> MetricChoice::rows_for(const CaseResult* baseline, const CaseResult* candidate) const {
  std::vector<const CaseResult*> sides{baseline, candidate};
  std::erase(sides, nullptr);
  std::vector<std::string> metrics = among(sides);
  if (metrics.empty() && !sides.empty() && std::ranges::count(sides, Status::measured, &CaseResult::status) < 2) {
    metrics.push_back(first());
  }
  return metrics;
}

std::string MetricChoice::first() const { return all_ || named_.empty() ? std::string(real_time) : named_.front(); }

schema::Counter MetricChoice::meaning(std::string_view metric, schema::Origin origin) const {
  schema::Counter counter = schema::meaning_of(metric, origin);
  if (const auto stated = directions_.find(metric); stated != directions_.end()) {
    counter.better = stated->second;
    counter.is_presumed = false;
  }
  return counter;
}

bool MetricChoice::lacks_direction(std::string_view metric, schema::Origin origin) const {
  const schema::Counter counter = meaning(metric, origin);
  return counter.better == Direction::unknown || counter.is_presumed;
}

bool MetricChoice::was_named(std::string_view metric) const {
  return std::ranges::find(named_, metric) != named_.end();
}

void MetricChoice::require_present(const std::set<std::string>& present) const {
  for (const std::string& name : named_) {
    if (!present.empty() && !present.contains(name)) {
      throw InputError(fmt::format(
          "--metric: no case has the metric '{}'; {}", name,
          name == schema::cpu_time
              ? "vmcost's own cases have none, as it would leave out other threads and all waiting; use real_time"
              : support::suggest(name, {present.begin(), present.end()})));
    }
  }
}

CaseFilter::CaseFilter(std::string pattern) : pattern_(std::move(pattern)) {
  if (pattern_.empty() || pattern_ == "all") {
    return;
  }
  auto compiled = std::make_unique<regex_t>();
  const std::string text = pattern_.substr(pattern_.starts_with('-') ? 1 : 0);
  if (const int error = regcomp(compiled.get(), text.c_str(), REG_EXTENDED | REG_NOSUB); error != 0) {
    std::array<char, 200> reason{};
    regerror(error, compiled.get(), reason.data(), reason.size());
    throw InputError(fmt::format("'{}' is no regular expression: {}", pattern_, reason.data()));
  }
  expression_.reset(compiled.release(),
                    [](regex_t* expression) { regfree(std::unique_ptr<regex_t>(expression).get()); });
}

std::string CaseFilter::pattern_for(const std::set<std::string>& short_names) {
  std::string choices;
  for (const std::string& name : short_names) {
    choices += choices.empty() ? "" : "|";
    for (const char c : name) {
      choices.append(std::string_view(R"(.[\()*+?{|^$)").find(c) == std::string_view::npos ? "" : "\\").push_back(c);
    }
  }
  return "^(" + choices + ")$";
}

bool CaseFilter::accepts(std::string_view name) const {
  const auto matches = [&](std::string_view text) {
    return regexec(expression_.get(), std::string(text).c_str(), 0, nullptr, 0) == 0;
  };
  return !expression_ || (matches(name) || matches(schema::short_name(name))) != pattern_.starts_with('-');
}

double parse_fraction(std::string_view text) {
  const bool percent = text.ends_with('%');
  const std::string_view number = text.substr(0, text.size() - (percent ? 1 : 0));
  double value = 0;
  const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), value);
  if (error != std::errc() || end != number.data() + number.size() || !std::isfinite(value) || std::signbit(value)) {
    throw InputError(fmt::format("'{}' is not a percentage; write it like 5% or 0.05", text));
  }
  if (!percent && value >= 1) {
    throw InputError(fmt::format("'{0}' is ambiguous; write {0}% for a percentage", text));
  }
  return percent ? value / 100 : value;
}

}  // namespace vmcost::tool
