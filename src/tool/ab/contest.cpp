#include "tool/ab/contest.hpp"

#include <algorithm>
#include <utility>

#include "tool/comparison/absence.hpp"
#include "tool/comparison/paired.hpp"

namespace vmcost::tool {
namespace {

/// The process is the sample: repetitions inside one share its luck, so they count as a single value.
void add_process(Case& all, std::size_t round, const Case& process) {
  // One skipped process, as when memory was short for a moment, costs a pair and not the whole comparison.
  if (process.status != Status::skipped || all.metrics.empty()) {
    all.status = process.status;
    all.reason = process.reason;
  }
  for (const auto& [metric, samples] : process.metrics) {
    all.metrics[metric].add(round, traits_of(metric).is_total ? samples.total() : samples.typical());
  }
}

const Case* pointer_to(const std::optional<Case>& results) { return results ? &*results : nullptr; }

bool is_measured(const std::optional<Case>& results) { return results && results->status == Status::measured; }

}  // namespace

Contest::Contest(std::string name, const std::vector<std::string>& labels, const Criteria& criteria)
    : name_(std::move(name)), labels_(&labels), criteria_(&criteria), sides_(labels.size()) {}

std::vector<std::size_t> Contest::open_sides() const {
  std::vector<std::size_t> open{0};
  for (std::size_t side = 1; side < sides_.size(); ++side) {
    if (sides_[side].open) {
      open.push_back(side);
    }
  }
  return open.size() > 1 ? open : std::vector<std::size_t>();
}

std::size_t Contest::open_comparisons() const {
  std::size_t count = 0;
  for (const std::size_t side : open_sides()) {
    count += sides_[side].rows.size();
  }
  return count;
}

void Contest::add_round(const std::vector<std::optional<Case>>& results) {
  for (std::size_t side = 0; side < sides_.size(); ++side) {
    std::optional<Case>& all = sides_[side].results;
    if (const std::optional<Case>& process = results.at(side)) {
      add_process(all ? *all : all.emplace(Case{.name = name_}), rounds_, *process);
    }
  }
  for (std::size_t side = 1; side < sides_.size(); ++side) {
    if (rounds_ == 0) {
      choose_metrics(side);
    }
    Side& candidate = sides_[side];
    const bool comparable = is_measured(sides_[0].results) && is_measured(candidate.results);
    if (candidate.open && (!comparable || candidate.rows.empty())) {
      candidate.open = false;
      for (Comparison& row : candidate.rows) {
        explain_absence(row, pointer_to(sides_[0].results), pointer_to(candidate.results));
      }
    }
  }
  ++rounds_;
}

void Contest::choose_metrics(std::size_t side) {
  std::vector<const Case*> present{pointer_to(sides_[0].results), pointer_to(sides_[side].results)};
  std::erase(present, nullptr);
  std::vector<std::string> metrics = criteria_->metrics.among(present);
  if (metrics.empty() && !present.empty() && !(is_measured(sides_[0].results) && is_measured(sides_[side].results))) {
    metrics.push_back(criteria_->metrics.first());
  }
  for (const std::string& metric : metrics) {
    sides_[side].rows.push_back({name_, metric, labels_->front(), labels_->at(side)});
  }
}

std::vector<Comparison> Contest::compare(const Side& candidate, double risk) const {
  std::vector<Comparison> rows = candidate.rows;
  for (Comparison& row : rows) {
    row = compare_paired(row, pointer_to(sides_[0].results), pointer_to(candidate.results), *criteria_, risk);
  }
  return rows;
}

void Contest::look(const Looks& looks) {
  const std::optional<double> risk = looks.risk_at(rounds_);
  for (std::size_t side = 1; risk && side < sides_.size(); ++side) {
    if (Side& candidate = sides_[side]; candidate.open) {
      std::vector<Comparison> rows = compare(candidate, *risk);
      if (std::ranges::all_of(rows, [&](const Comparison& row) { return is_settled(row, criteria_->threshold); })) {
        candidate.rows = std::move(rows);
        candidate.open = false;
      }
    }
  }
}

void Contest::finish(const Looks& looks) {
  for (std::size_t side = 1; side < sides_.size(); ++side) {
    if (Side& candidate = sides_[side]; std::exchange(candidate.open, false)) {
      candidate.rows = compare(candidate, looks.last_risk());
    }
  }
}

}  // namespace vmcost::tool
