// What to compare, and how strictly.
#pragma once

#include <regex.h>

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tool/results/run.hpp"

namespace vmcost::tool {

/// The `--metric` flags. With none: the time, and the key counters, which show what a gain in time was paid with.
class MetricChoice {
 public:
  MetricChoice() = default;
  explicit MetricChoice(std::string_view list) { add(list); }

  /// `NAME[:lower|:higher]` or `all`, separated by commas. Throws InputError.
  void add(std::string_view list);

  /// A number that the measured program prints. Unless metrics were named before, the figures are what is chosen.
  void add_figure(const std::string& name, schema::Direction better);

  /// Those of the chosen metrics that any of the measurements of one case has, `real_time` first.
  std::vector<std::string> among(const std::vector<const CaseResult*>& measurements) const;

  /// What a comparison of two sides has rows for, either of which may be null. A case that failed always has one.
  std::vector<std::string> rows_for(const CaseResult* baseline, const CaseResult* candidate) const;

  /// The lists that were added, as one.
  const std::string& text() const { return text_; }

  /// What a case without any figures is listed under.
  std::string first() const;

  /// The schema's, with the direction that the user stated.
  schema::Counter meaning(std::string_view metric, schema::Origin origin) const;

  /// Whether the user could say which way is better, and has not.
  bool lacks_direction(std::string_view metric, schema::Origin origin) const;

  bool was_named(std::string_view metric) const;

  /// Throws InputError if a metric was asked for by name and is not among `present`.
  void require_present(const std::set<std::string>& present) const;

 private:
  std::string text_;
  std::vector<std::string> named_;
  std::map<std::string, schema::Direction, std::less<>> directions_;
  bool all_ = false;
};

/// `--filter` for stored results, read as Google Benchmark reads it: a POSIX extended expression, negated by a leading
/// -.
class CaseFilter {
 public:
  /// Accepts every case.
  CaseFilter() = default;
  /// Throws InputError.
  explicit CaseFilter(std::string pattern);

  /// The pattern that accepts just these cases.
  static std::string pattern_for(const std::set<std::string>& short_names);

  const std::string& pattern() const { return pattern_; }
  /// The name may match with its suffix or without.
  bool accepts(std::string_view name) const;

 private:
  std::string pattern_;
  std::shared_ptr<regex_t> expression_;
};

struct Criteria {
  MetricChoice metrics;
  /// As 0.03 for 3%.
  double threshold = 0;
  /// That no verdict of a change in one invocation is false.
  double confidence = 0;
  CaseFilter filter;
};

/// `3%` or `0.03`. A bare number from 1 up could be meant either way, and is refused. Throws InputError.
double parse_fraction(std::string_view text);

}  // namespace vmcost::tool
