// The one result model. Every command reads files into it, and writes files from it.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/counters.hpp"
#include "tool/results/context.hpp"

namespace vmcost::tool {

/// In the model a time is always in nanoseconds, whatever unit the file used.
using schema::real_time;

/// What remains of a metric in a file that was written with aggregates only.
struct Aggregates {
  std::optional<double> mean;
  std::optional<double> median;
  std::optional<double> stddev;
  /// 0 if the file does not say.
  std::size_t count = 0;
};

/// One metric of one case. It has values or aggregates, never both and never neither. All are finite.
struct Samples {
  /// One for each round (repetition) that reported the metric.
  std::vector<double> values;
  std::optional<Aggregates> aggregates;
  /// The round of each value. Empty when they are simply the first rounds, as they nearly always are.
  std::vector<std::size_t> rounds;

  void add(std::size_t round, double value);
  std::size_t round_of(std::size_t index) const { return rounds.empty() ? index : rounds[index]; }
  std::size_t count() const { return aggregates ? aggregates->count : values.size(); }
  /// The value of that round. The mean stands for every round of a file that has only aggregates.
  std::optional<double> in_round(std::size_t round) const;
  /// The median, or the mean where a file has nothing else.
  double typical() const;
  double total() const;
  double folded(schema::Fold fold) const;
};

/// A bystander's latency across one release, in equal bins over `span_ns`.
struct Trace {
  double span_ns = 0;
  double release_ns = 0;
  double drain_ns = 0;
  std::vector<double> latency_ns;
  std::vector<double> idle_latency_ns;
};

/// A case with a failed round is `error`, and keeps the values of its other rounds.
enum class Status { measured, skipped, error };

/// All that one run measured of one case.
struct CaseResult {
  /// As in the file, with Google Benchmark's suffix.
  std::string name;
  Status status = Status::measured;
  /// Why it was skipped, or the first error.
  std::string reason;
  /// Google Benchmark's free-text label.
  std::string label;
  /// `real_time` and the counters. What was not measured is absent, and that may include `real_time`.
  std::map<std::string, Samples, std::less<>> metrics;
  /// One for each round that recorded one.
  std::vector<Trace> traces;
  schema::Origin origin = schema::Origin::vmcost;
  /// The threads that Google Benchmark itself ran it on.
  double threads = 1;

  /// Null if absent.
  const Samples* find(std::string_view metric) const;
  schema::Counter meaning(std::string_view metric) const { return schema::meaning_of(metric, origin); }
  /// The median of the rounds.
  std::optional<double> typical(std::string_view metric) const;
  /// The one figure to show: the rounds, folded as the metric's meaning says.
  std::optional<double> figure(std::string_view metric) const;
  /// The two counters at most that tables show beside the time.
  std::vector<std::string> key_counters() const;
  std::size_t rounds() const;
  /// The trace whose longest stall is the median one. Null if there is none.
  const Trace* typical_trace() const;

  /// Appends the rounds of a later measurement of the same case. An error outranks a measurement, and that a skip.
  void add_rounds(const CaseResult& later);
};

/// One result file: one program or suite, under one allocator.
struct Run {
  /// Where it was read from.
  std::filesystem::path file;
  Context context;
  /// In the order of the file, with the cases of `context.skipped` last. Names are unique.
  std::vector<CaseResult> cases;

  /// The allocator's label, or for other programs' files the file name without its extension.
  std::string label() const;
  bool from_vmcost() const { return context.find("vmcost_format").has_value(); }
  /// Null if absent. It takes linear time: use by_name() for many look-ups.
  const CaseResult* find(std::string_view name) const;
  /// Valid until `cases` changes.
  std::map<std::string_view, const CaseResult*> by_name() const;

  /// Adds a case, or more rounds to the case of that name.
  void add(const CaseResult& measured);
};

}  // namespace vmcost::tool
