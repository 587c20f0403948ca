#include "tool/views/side_by_side.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tool/results/case_name.hpp"
#include "tool/results/metric.hpp"
#include "tool/views/table.hpp"

namespace vmcost::tool {
namespace {

using Texts = std::vector<std::string>;

/// One case, with its result in each run or null.
struct Line {
  CaseName name;
  std::vector<const Case*> results;
};

/// A row sign that holds when some round of some run reported `counter`, and the rounds meet `applies`.
struct Mark {
  std::string_view sign;
  std::string_view counter;
  bool (*applies)(const Samples&);
  std::string_view meaning;
};

constexpr std::array marks{
    Mark{"*", "oversubscribed", [](const Samples& rounds) { return rounds.total() > 0; },
         "More threads than CPUs: times and stalls include waiting for a CPU."},
    // More trials only add evidence, so one conclusive round is enough.
    Mark{"?", "conclusive", [](const Samples& rounds) { return rounds.total() == 0; },
         "Inconclusive: too few trials for a count of 0 to show that the method is sound."},
};

bool is_marked(const Line& line, const Mark& mark) {
  return std::ranges::any_of(line.results, [&](const Case* result) {
    const Samples* rounds = result != nullptr ? result->find(mark.counter) : nullptr;
    return rounds != nullptr && mark.applies(*rounds);
  });
}

std::string signs_of(const Line& line) {
  std::string signs;
  for (const Mark& mark : marks) {
    signs += is_marked(line, mark) ? mark.sign : "";
  }
  return signs;
}

std::string heading_of(std::string metric) {
  // These decide whether three allocators fit side by side in the table that is read most.
  static const std::map<std::string, std::string> short_headings{
      {"real_time", "time"}, {"stall_max_ns", "stall"}, {"returned_ratio", "to OS"}};
  if (const auto found = short_headings.find(metric); found != short_headings.end()) {
    return found->second;
  }
  for (const std::string_view unit : {"_ns", "_bytes", "_ratio"}) {
    metric.resize(metric.size() - (metric.ends_with(unit) ? unit.size() : 0));
  }
  std::ranges::replace(metric, '_', ' ');
  return metric;
}

void add_cells(Texts& row, const Case* result, const Texts& metrics) {
  const std::size_t end = row.size() + metrics.size();
  if (result == nullptr) {
    row.emplace_back("not run");
  } else if (result->status != Status::measured) {
    row.emplace_back(result->status == Status::skipped ? "skipped" : "FAILED");
  } else {
    for (const std::string& metric : metrics) {
      const Samples* rounds = result->find(metric);
      const bool is_total = traits_of(metric).is_total;
      row.push_back(rounds == nullptr ? "-" : readable(metric, is_total ? rounds->total() : rounds->typical()));
    }
  }
  row.resize(end);
}

/// Lays out one question. An axis goes in the heading if it is constant, in a column if there is room, and otherwise
/// in the captions that divide the table.
class QuestionTable {
 public:
  QuestionTable(const QuestionInfo& question, std::vector<Line> lines, const std::vector<Run>& runs)
      : question_(question), lines_(std::move(lines)), runs_(runs) {
    std::ranges::copy_if(question.key_counters, std::back_inserter(metrics_),
                         [&](const std::string& counter) { return was_reported(counter); });
    for (const AxisInfo& axis : question.axes) {
      (distinct_values(axis.name) > 1 ? varying_ : constant_).push_back(axis.name);
    }
  }

  std::string heading() const {
    return paragraph(question_.name + ": " + question_.summary, 0, 2) +
           (constant_.empty() ? "" : paragraph(settings(lines_.front(), constant_), 2));
  }

  Table table() const {
    Texts candidates = varying_;
    std::ranges::stable_sort(candidates, std::greater(), [&](const auto& axis) { return distinct_values(axis); });
    std::set<std::string> in_columns(candidates.begin(), candidates.begin() + (candidates.empty() ? 0 : 1));
    const bool stacked = runs_.size() > 1 && natural_width(build(in_columns, false)) > page_width;
    for (const std::string& axis : candidates) {
      if (in_columns.insert(axis).second && natural_width(build(in_columns, stacked)) > page_width) {
        in_columns.erase(axis);
      }
    }
    return build(in_columns, stacked);
  }

  Table legend() const {
    Table legend{.columns = {{.align = Align::right}, {}}, .indent = 2};
    for (const std::string& metric : metrics_) {
      const auto counter = std::ranges::find(question_.counters, metric, &Term::name);
      const std::string& meaning = counter == question_.counters.end() ? question_.real_time : counter->summary;
      legend.rows.push_back({heading_of(metric), fmt::format("{} ({})", meaning, metric)});
    }
    for (const Mark& mark : marks) {
      if (std::ranges::any_of(lines_, [&](const Line& line) { return is_marked(line, mark); })) {
        legend.rows.push_back({std::string(mark.sign), std::string(mark.meaning)});
      }
    }
    return legend;
  }

 private:
  bool was_reported(std::string_view metric) const {
    return std::ranges::any_of(lines_, [&](const Line& line) {
      return std::ranges::any_of(line.results, [&](const Case* result) { return result && result->find(metric); });
    });
  }

  std::size_t distinct_values(std::string_view axis) const {
    std::set<std::optional<std::string>> values;
    for (const Line& line : lines_) {
      values.insert(line.name.find(axis));
    }
    return values.size();
  }

  static std::string settings(const Line& line, const Texts& axes) {
    Texts pairs;
    for (const std::string& axis : axes) {
      if (const auto value = line.name.find(axis)) {
        pairs.push_back(axis + ':' + *value);
      }
    }
    return fmt::to_string(fmt::join(pairs, "  "));
  }

  std::vector<Column> columns(const Texts& axes, bool stacked) const {
    std::vector<Column> columns;
    for (const std::string& axis : axes) {
      columns.push_back({.heading = heading_of(axis)});
    }
    if (stacked) {
      columns.push_back({.heading = "allocator"});
    }
    for (std::size_t run = 0; run < (stacked ? 1 : runs_.size()); ++run) {
      for (const std::string& metric : metrics_) {
        columns.push_back({heading_of(metric), Align::right, stacked ? "" : runs_[run].label()});
      }
    }
    if (std::ranges::any_of(lines_, [](const Line& line) { return !signs_of(line).empty(); })) {
      columns.emplace_back();
    }
    return columns;
  }

  void add_rows(Table& table, const Line& line, const Texts& axes, bool stacked) const {
    Texts row;
    for (const std::string& axis : axes) {
      row.push_back(line.name.find(axis).value_or(""));
    }
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      if (stacked) {
        row.push_back(runs_[run].label());
      }
      add_cells(row, line.results[run], metrics_);
      if (stacked || run + 1 == runs_.size()) {
        row.push_back(signs_of(line));
        table.rows.push_back(std::exchange(row, Texts(axes.size())));
      }
    }
  }

  Table build(const std::set<std::string>& in_columns, bool stacked) const {
    Texts column_axes;
    Texts caption_axes;
    std::ranges::partition_copy(varying_, std::back_inserter(column_axes), std::back_inserter(caption_axes),
                                [&](const std::string& axis) { return in_columns.contains(axis); });
    Texts captions;
    std::map<std::string, std::vector<const Line*>> sections;
    for (const Line& line : lines_) {
      const std::string caption = settings(line, caption_axes);
      if (!sections.contains(caption)) {
        captions.push_back(caption);
      }
      sections[caption].push_back(&line);
    }

    Table table{.columns = columns(column_axes, stacked), .indent = 2};
    for (const std::string& caption : captions) {
      if (!caption_axes.empty()) {
        table.captions[table.rows.size()] = caption;
      }
      for (const Line* line : sections[caption]) {
        add_rows(table, *line, column_axes, stacked);
      }
    }
    return table;
  }

  const QuestionInfo& question_;
  std::vector<Line> lines_;
  const std::vector<Run>& runs_;
  Texts metrics_{std::string(real_time)};
  Texts constant_;
  Texts varying_;
};

}  // namespace

std::string side_by_side(const QuestionInfo& question, const std::vector<CaseInfo>& cases,
                         const std::vector<Run>& runs) {
  std::vector<Line> lines;
  bool uses_allocator = false;
  for (const CaseInfo& info : cases) {
    if (info.question != question.name) {
      continue;
    }
    Line line{.name = parse_case_name(info.name)};
    for (const AxisInfo& axis : question.axes) {
      if (!axis.default_value.empty() && !line.name.find(axis.name)) {
        line.name.axes.push_back({axis.name, axis.default_value});
      }
    }
    for (const Run& run : runs) {
      line.results.push_back(run.find(info.name));
    }
    if (std::ranges::any_of(line.results, [](const Case* one) { return one && one->status != Status::skipped; })) {
      lines.push_back(std::move(line));
      uses_allocator |= info.uses_allocator;
    }
  }
  if (lines.empty()) {
    return "";
  }
  const QuestionTable layout(question, std::move(lines), runs);
  std::string text = layout.heading() + '\n' + terminal_table(layout.table()) + '\n' + terminal_table(layout.legend());
  if (!uses_allocator && runs.size() > 1) {
    text += paragraph("malloc plays no part in these rows, so how far the allocators differ shows the noise.", 2);
  }
  return text;
}

}  // namespace vmcost::tool
