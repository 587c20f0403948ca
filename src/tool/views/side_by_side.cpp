#include "tool/views/side_by_side.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "tool/results/conditions.hpp"
#include "tool/topics/topics.hpp"

namespace vmcost::tool {
namespace {

using Texts = std::vector<std::string>;

struct CaseLine {
  schema::CaseName name;
  /// Its result in each run, or null where the run did not get to it.
  std::vector<const CaseResult*> results;
  /// It was measured once, and every run has a copy.
  bool is_shared = false;

  bool any(const auto& test) const {
    return std::ranges::any_of(results, [&](const CaseResult* one) { return one != nullptr && test(*one); });
  }
};

/// In the order of their axes: sizes, counts and durations rising, and other values as they first appear.
std::vector<CaseLine> case_lines(const QuestionInfo& question, const Catalog& catalog, const std::vector<Run>& runs) {
  std::vector<CaseLine> lines;
  std::map<std::string, std::map<std::string, double>> ranks;
  for (const CaseInfo& info : catalog.cases) {
    if (info.question != question.name) {
      continue;
    }
    CaseLine line{.name = schema::parse_case_name(info.name)};
    std::ranges::transform(runs, std::back_inserter(line.results), [&](const Run& run) { return run.find(info.name); });
    const auto [first, last] = std::pair(line.results.front(), line.results.back());
    line.is_shared =
        first != nullptr && last != nullptr && first != last && are_copies(runs.front(), *first, runs.back(), *last);
    for (const auto& [axis, value] : line.name.all_axes()) {
      ranks[axis].emplace(value, magnitude(value).value_or(static_cast<double>(ranks[axis].size())));
    }
    if (line.any([](const CaseResult& one) { return one.status != Status::skipped; })) {
      lines.push_back(std::move(line));
    }
  }
  std::ranges::sort(lines, {}, [&](const CaseLine& line) {
    std::vector<double> key(question.axes.size());
    std::ranges::transform(question.axes, key.begin(), [&](const AxisInfo& axis) {
      return ranks[axis.name][line.name.find(axis.name).value_or("")];
    });
    return key;
  });
  return lines;
}

std::string heading_of(std::string metric) {
  if (const std::string_view heading = short_heading(metric); !heading.empty()) {
    return std::string(heading);
  }
  for (const std::string_view unit : {"_ns", "_bytes", "_ratio"}) {
    metric.resize(metric.size() - (metric.ends_with(unit) ? unit.size() : 0));
  }
  std::ranges::replace(metric, '_', ' ');
  return metric;
}

void add_cells(Texts& row, const CaseResult* result, const Texts& metrics) {
  const std::size_t end = row.size() + metrics.size();
  if (result == nullptr) {
    row.emplace_back("not run");
  } else if (result->status != Status::measured) {
    row.emplace_back(result->status == Status::skipped ? "skipped" : "FAILED");
  } else {
    for (const std::string& metric : metrics) {
      const auto figure = result->figure(metric);
      row.push_back(figure ? readable(result->meaning(metric).unit, *figure) : "-");
    }
  }
  row.resize(end);
}

/// Lays out one question. An axis that varies gets a column if there is room. The heading gives the first case's values
/// of the other axes, and a caption says where the rows below it depart from those.
class QuestionTable {
 public:
  QuestionTable(const QuestionInfo& question, std::vector<CaseLine> lines, const std::vector<Run>& runs)
      : question_(question), lines_(std::move(lines)) {
    std::ranges::transform(runs, std::back_inserter(groups_), &Run::label);
    if (std::ranges::all_of(lines_, &CaseLine::is_shared)) {
      groups_ = {"measured once for all allocators"};
    }
    for (const std::string& key : question.key_counters) {
      // The mark of an inconclusive race leaves its control's column to the number that the faults are out of.
      const bool is_race = schema::meaning_of(metrics_.back()).role == schema::Role::fault;
      const std::string counter = is_race ? std::string(schema::trials) : key;
      const auto has_it = [&](const CaseResult& one) { return one.find(counter) != nullptr; };
      if (std::ranges::any_of(lines_, [&](const CaseLine& line) { return line.any(has_it); })) {
        metrics_.push_back(counter);
      }
    }
    choose_columns();
  }

  /// `explained` has the meanings that an earlier table gave, and gains this one's.
  Document document(std::set<std::string>& explained) const {
    const Table body = table(groups_.size());
    const std::string constants = settings(lines_.front().name, {.question = question_.name});
    Table legend{.columns = {{.align = Align::right}, {}}, .indent = 2};
    for (const std::string& metric : metrics_) {
      const auto counter = std::ranges::find(question_.counters, metric, &Term::name);
      std::string meaning = counter == question_.counters.end() ? question_.real_time : counter->summary;
      meaning += schema::meaning_of(metric).fold == schema::Fold::total ? ", in all rounds" : "";
      meaning += heading_of(metric) == metric ? "" : " (" + metric + ')';
      if (explained.insert(meaning).second) {
        legend.rows.push_back({heading_of(metric), meaning});
      }
    }
    return {Heading{question_.name + ": " + question_.summary},
            Heading{constants + (body.captions.empty() ? "" : "(unless stated)")}, body, legend};
  }

 private:
  /// The axes that vary most come first. Past three runs, the table continues below itself anyway.
  void choose_columns() {
    std::multimap<std::size_t, std::string, std::greater<>> by_variety;
    for (const AxisInfo& axis : question_.axes) {
      std::set<std::optional<std::string>> values;
      for (const CaseLine& line : lines_) {
        values.insert(line.name.find(axis.name));
      }
      if (values.size() > 1) {
        by_variety.emplace(values.size(), axis.name);
      }
    }
    for (const auto& [variety, axis] : by_variety) {
      in_columns_.insert(axis);
      if (in_columns_.size() > 1 && natural_width(table(std::min<std::size_t>(groups_.size(), 3))) > page_width) {
        in_columns_.erase(axis);
      }
    }
  }

  /// The values of `name` that have no column, and that `other` does not share.
  std::string settings(const schema::CaseName& name, const schema::CaseName& other) const {
    std::string pairs;
    for (const auto& [axis, value] : name.all_axes()) {
      if (!in_columns_.contains(axis) && other.find(axis) != value) {
        pairs += fmt::format("{}:{}  ", axis, value);
      }
    }
    return pairs;
  }

  Table table(std::size_t groups) const {
    Table table{.indent = 2};
    for (const AxisInfo& axis : question_.axes) {
      if (in_columns_.contains(axis.name)) {
        table.columns.push_back({axis.name});
      }
    }
    // The marks stand with the axes, so that each part of a table that continues has them.
    table.columns.emplace_back();
    for (const std::string& group : std::span(groups_).first(groups)) {
      for (const std::string& metric : metrics_) {
        table.columns.push_back({heading_of(metric), Align::right, group});
      }
    }
    std::map<std::string, std::vector<const CaseLine*>> sections;
    for (const CaseLine& line : lines_) {
      sections[settings(line.name, lines_.front().name)].push_back(&line);
    }
    for (const auto& [caption, lines] : sections) {
      if (!caption.empty()) {
        table.captions[table.rows.size()] = "with " + caption;
      }
      std::ranges::transform(lines, std::back_inserter(table.rows),
                             [&](const CaseLine* line) { return row(*line, groups); });
    }
    return table;
  }

  Texts row(const CaseLine& line, std::size_t groups) const {
    Texts cells;
    for (const AxisInfo& axis : question_.axes) {
      if (in_columns_.contains(axis.name)) {
        cells.push_back(line.name.find(axis.name).value_or(""));
      }
    }
    cells.emplace_back(line.is_shared && groups_.size() > 1 ? "=" : "");
    for (const schema::Condition* condition : schema::conditions) {
      cells.back() += line.any([&](const CaseResult& one) { return holds(*condition, one); }) ? condition->mark : "";
    }
    for (const CaseResult* result : std::span(line.results).first(groups)) {
      add_cells(cells, result, metrics_);
    }
    return cells;
  }

  const QuestionInfo& question_;
  std::vector<CaseLine> lines_;
  Texts groups_;
  Texts metrics_{std::string(real_time)};
  std::set<std::string> in_columns_;
};

}  // namespace

Document side_by_side(const Catalog& catalog, const std::vector<Run>& runs) {
  Document document;
  std::set<std::string> explained;
  std::map<std::string_view, std::string_view> marks;
  for (const QuestionInfo& question : catalog.questions) {
    const std::vector<CaseLine> lines = case_lines(question, catalog, runs);
    for (const CaseLine& line : lines) {
      if (line.is_shared && !std::ranges::all_of(lines, &CaseLine::is_shared)) {
        marks["="] = "This case does not use malloc, and was measured once for all allocators.";
      }
      for (const schema::Condition* condition : schema::conditions) {
        if (!condition->mark.empty() && line.any([&](const CaseResult& one) { return holds(*condition, one); })) {
          marks[condition->mark] = condition->explanation;
        }
      }
    }
    if (!lines.empty()) {
      append(document, QuestionTable(question, lines, runs).document(explained));
    }
  }
  Table footnotes{.columns = {{}, {}}};
  for (const auto& [mark, explanation] : marks) {
    footnotes.rows.push_back({std::string(mark), std::string(explanation)});
  }
  document.emplace_back(std::move(footnotes));
  return document;
}

}  // namespace vmcost::tool
