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
    Mark{"!", "sound", [](const Samples& rounds) { return rounds.total() == 0; },
         "Unsound: on this machine the method may fail to order other threads. 'vmcost doctor' says why."},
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

/// Lays out one question. An axis that varies gets a column if there is room. The heading gives the first row's values
/// of the other axes, and a caption says where the rows below it depart from those.
class QuestionTable {
 public:
  QuestionTable(const QuestionInfo& question, std::vector<Line> lines, const std::vector<Run>& runs)
      : question_(question), lines_(std::move(lines)), runs_(runs) {
    // `conclusive` has its mark, which leaves its column to the number that a count of faults is out of.
    std::ranges::replace_copy(question.key_counters, std::back_inserter(metrics_), std::string("conclusive"),
                              std::string("trials"));
    std::erase_if(metrics_, [&](const std::string& metric) { return metric != real_time && !was_reported(metric); });
    choose_layout();
  }

  std::string heading() const {
    const std::string base = settings(lines_.front(), {});
    const std::string_view proviso = table().captions.empty() ? "" : "  (unless stated)";
    return paragraph(question_.name + ": " + question_.summary, 0, 2) +
           (base.empty() ? "" : paragraph(base + std::string(proviso), 2));
  }

  Table table() const {
    Texts captions;
    std::map<std::string, std::vector<const Line*>> sections;
    for (const Line& line : lines_) {
      const std::string caption = settings(line, lines_.front().name);
      if (!sections.contains(caption)) {
        captions.push_back(caption);
      }
      sections[caption].push_back(&line);
    }

    Table table{.columns = columns(), .indent = 2};
    for (const std::string& caption : captions) {
      if (!caption.empty()) {
        table.captions[table.rows.size()] = "with " + caption;
      }
      for (const Line* line : sections[caption]) {
        add_rows(table, *line);
      }
    }
    return table;
  }

  Table legend() const {
    Table legend{.columns = {{.align = Align::right}, {}}, .indent = 2};
    for (const std::string& metric : metrics_) {
      const auto counter = std::ranges::find(question_.counters, metric, &Term::name);
      const std::string& meaning = counter == question_.counters.end() ? question_.real_time : counter->summary;
      const std::string_view summed = traits_of(metric).is_total ? ", over all rounds" : "";
      legend.rows.push_back({heading_of(metric), fmt::format("{} ({}{})", meaning, metric, summed)});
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

  void choose_layout() {
    std::multimap<std::size_t, std::string, std::greater<>> by_variety;
    for (const AxisInfo& axis : question_.axes) {
      if (const std::size_t count = distinct_values(axis.name); count > 1) {
        by_variety.emplace(count, axis.name);
      }
    }
    const auto fits = [&] { return natural_width(table()) <= page_width; };
    if (!by_variety.empty()) {
      in_columns_.insert(by_variety.extract(by_variety.begin()).mapped());
    }
    stacked_ = runs_.size() > 1 && !fits();
    for (const auto& [count, axis] : by_variety) {
      in_columns_.insert(axis);
      if (!fits()) {
        in_columns_.erase(axis);
      }
    }
  }

  /// The line's values that have no column, and that `base` does not share.
  std::string settings(const Line& line, const CaseName& base) const {
    Texts pairs;
    for (const auto& [axis, value] : line.name.axes) {
      if (!in_columns_.contains(axis) && base.find(axis) != value) {
        pairs.push_back(fmt::format("{}:{}", axis, value));
      }
    }
    return fmt::to_string(fmt::join(pairs, "  "));
  }

  std::vector<Column> columns() const {
    std::vector<Column> columns;
    for (const AxisInfo& axis : question_.axes) {
      if (in_columns_.contains(axis.name)) {
        columns.push_back({.heading = axis.name});
      }
    }
    if (stacked_) {
      columns.push_back({.heading = "allocator"});
    }
    for (std::size_t run = 0; run < (stacked_ ? 1 : runs_.size()); ++run) {
      for (const std::string& metric : metrics_) {
        columns.push_back({heading_of(metric), Align::right, stacked_ ? "" : runs_[run].label()});
      }
    }
    if (std::ranges::any_of(lines_, [](const Line& line) { return !signs_of(line).empty(); })) {
      columns.emplace_back();
    }
    return columns;
  }

  void add_rows(Table& table, const Line& line) const {
    Texts row;
    for (const AxisInfo& axis : question_.axes) {
      if (in_columns_.contains(axis.name)) {
        row.push_back(line.name.find(axis.name).value_or(""));
      }
    }
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      if (stacked_) {
        row.push_back(runs_[run].label());
      }
      add_cells(row, line.results[run], metrics_);
      if (stacked_ || run + 1 == runs_.size()) {
        row.push_back(signs_of(line));
        table.rows.push_back(std::exchange(row, Texts(in_columns_.size())));
      }
    }
  }

  const QuestionInfo& question_;
  std::vector<Line> lines_;
  const std::vector<Run>& runs_;
  Texts metrics_{std::string(real_time)};
  std::set<std::string> in_columns_;
  bool stacked_ = false;
};

/// An axis that names leave out at its default is shown only if some case departs from it, and then for all.
void spell_out_defaults(std::vector<Line>& lines, const QuestionInfo& question) {
  for (const AxisInfo& axis : question.axes) {
    const auto names_it = [&](const Line& line) { return line.name.find(axis.name).has_value(); };
    if (std::ranges::none_of(lines, names_it)) {
      continue;
    }
    for (Line& line : lines) {
      if (!names_it(line)) {
        line.name.axes.push_back({axis.name, axis.default_value});
      }
    }
  }
}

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
  spell_out_defaults(lines, question);
  const QuestionTable layout(question, std::move(lines), runs);
  std::string text = layout.heading() + '\n' + terminal_table(layout.table()) + '\n' + terminal_table(layout.legend());
  if (!uses_allocator && runs.size() > 1) {
    text += paragraph("malloc plays no part in these rows, so how far the allocators differ shows the noise.", 2);
  }
  return text;
}

}  // namespace vmcost::tool
