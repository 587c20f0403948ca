// Gathers Google Benchmark's rows, in any order and from any version, into cases.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "tool/results/run.hpp"

namespace vmcost::tool {

/// Its methods throw InputError with the cause.
class CaseCollector {
 public:
  void add_row(const nlohmann::json& row);
  /// Takes the `skipped` and `traces` of one of vmcost's files. Call it after the rows.
  void add_context(const nlohmann::json& context);
  /// Of several benchmarks with one name, the second becomes `NAME #2`, and so on.
  std::vector<CaseResult> finish(schema::Origin origin) &&;

 private:
  struct Entry {
    CaseResult collected;
    std::size_t rounds = 0;
    std::map<std::string, Aggregates> aggregates;
    /// Whether its rows lack `run_type`, so that only their name can mark them as aggregates.
    bool untyped = false;
    bool dropped = false;
    /// The benchmark of which this is a statistic other than Google Benchmark's own, if it is one.
    std::optional<std::string> statistic_of;
  };

  /// A name, and what tells its benchmarks apart and puts them in order.
  using Key = std::tuple<std::string, double, double>;

  Key key_of(const nlohmann::json& row, std::string name, const std::string& statistic);
  Entry& entry(const Key& key);
  /// The first benchmark of that name, or null.
  Entry* find(const std::string& name);
  Entry& entry(const std::string& name);
  void number_twins();
  void fold_untyped_aggregates();

  std::vector<Entry> entries_;
  std::map<Key, std::size_t> index_;
  /// How often each repetition or statistic of a name has come.
  std::unordered_map<std::string, double> seen_;
};

}  // namespace vmcost::tool
