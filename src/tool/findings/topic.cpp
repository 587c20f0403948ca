#include "tool/findings/topic.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "preload/release/settings.hpp"
#include "support/process.hpp"
#include "text/wording.hpp"
#include "tool/comparison/stored.hpp"
#include "tool/findings/race.hpp"
#include "tool/results/conditions.hpp"

namespace vmcost::tool {
namespace {

/// A row of a finding's table. The baseline is the first.
struct Line {
  const Row* row = nullptr;
  std::string words;
  std::span<const Snippet> advice;
};

using Lines = std::vector<Line>;

/// The preload's SPEC for what the row did. Empty if the row's allocator has the preload already.
std::string preload_spec(const Row& row) {
  const Run& run = *row.source->run;
  std::string spec = run.context.find("allocator_spec").value_or(run.label());
  if (spec.find(":release=") != std::string::npos) {
    return "";
  }
  spec += ":release=" + row.axis("strategy");
  if (magnitude(row.axis("size")) < static_cast<double>(preload::Settings().above_bytes)) {
    spec += ":release_above=" + row.axis("size");
  }
  return support::shell_line({spec});
}

Settings slots_of(const Row& row) {
  Settings slots = settings_of(row.name);
  slots["amount"] =
      fill_slots(magnitude(row.axis("threads")) > 1 ? "{size} on each of {threads} threads" : "{size}", slots);
  slots["thread count"] = row.axis("threads") + (row.axis("threads") == "1" ? " thread" : " threads");
  slots["allocator"] = row.is_shared ? "any allocator" : row.source->name;
  return slots;
}

/// Judges the rows of one topic by its first measure.
class Judge {
 public:
  Judge(const Topic& topic, const Rows& rows) : topic_(topic), metric_(topic.measures.front().metric) {
    for (const Row& row : rows) {
      if (row.name.question == topic.question && row.has(metric_) && row.entry->status == Status::measured &&
          has_sound_times(*row.entry) && !holds(schema::prebacked, *row.entry)) {
        trusted_.push_back(&row);
      }
    }
  }

  /// Empty if no row can be the baseline.
  Lines lines() const {
    const auto rank = [](const Lines& of) {
      const Row& row = *of.front().row;
      return std::tuple(of.size(), magnitude(row.axis("threads")), magnitude(row.axis("size")));
    };
    const Settings wanted = parse_settings(topic_.baseline);
    Lines best;
    for (const Row* row : trusted_) {
      Lines own = agrees(row->name, wanted) ? lines_from(*row) : Lines();
      if (!own.empty() && (best.empty() || rank(own) > rank(best) ||
                           (rank(own) == rank(best) && halves(*best.front().row, *own.front().row)))) {
        best = std::move(own);
      }
    }
    return best;
  }

  std::string figures(const Lines& lines) const {
    const Row& baseline = *lines.front().row;
    const auto figure = [&](const Line& line) {
      const bool falls_short = !counts(*line.row) && line.row->has(topic_.proviso.metric);
      return fmt::format("{} {}{}", line.row->text(metric_), line.words,
                         falls_short ? fmt::format(" (which {})", topic_.proviso.complaint) : "");
    };
    Lines others(lines.begin() + 1, lines.end());
    std::erase_if(others, [&](const Line& line) { return !counts(*line.row); });
    if (others.empty()) {
      return figure(lines.front());
    }
    // Variants are declared in the order of their interest. Of allocators, the one that differs most tells most.
    const auto distance = [&](const Line& line) {
      return std::abs(line.row->value(metric_) - baseline.value(metric_));
    };
    const Line& other = topic_.variants.empty() ? *std::ranges::max_element(others, {}, distance) : others.front();
    const Comparison judged = compare_rounds(*baseline.entry, *other.row->entry, metric_);
    const char* doubt =
        judged.verdict == Verdict::same ? ", which is about the same" : "; these rounds confirm no difference";
    return fmt::format("{}, and {}{}", figure(lines.front()), figure(other), judged.has_moved() ? "" : doubt);
  }

  Table table(const Lines& lines) const {
    Table table{.columns = {{.keep_whole = true}}};
    for (const Line& line : lines) {
      const Row& row = *line.row;
      std::vector<std::string>& cells = table.rows.emplace_back(1, line.words);
      for (const schema::Condition* condition : conditions_of(*row.entry)) {
        cells.front().append(" ").append(condition->mark);
      }
      cells.insert(cells.end(), {row.text(metric_), row.range(metric_), against(*lines.front().row, row)});
      for (const Measure& measure : std::span(topic_.measures).subspan(1)) {
        cells.push_back(row.text(measure.metric));
      }
    }
    for (const Measure& measure : topic_.measures) {
      table.columns.push_back({std::string(measure.title), Align::right});
    }
    const std::string contrast = lines.size() > 1 ? "against row 1" : "";
    table.columns.insert(table.columns.begin() + 2, {{"interval", Align::right}, {contrast, Align::right}});
    return table;
  }

  /// `safe` has the variants that passed the topic's race.
  std::vector<Snippet> advice(const Lines& lines, const std::vector<std::string>& safe) const {
    const Row& baseline = *lines.front().row;
    const auto cure = std::ranges::find_if(lines, [&](const Line& line) {
      return !line.advice.empty() && counts(*line.row) && halves(*line.row, baseline) &&
             (topic_.race.axis.empty() || std::ranges::count(safe, line.row->axis(topic_.race.axis)) > 0);
    });
    if (cure == lines.end()) {
      return {};
    }
    Settings slots = slots_of(*cure->row);
    for (const Measure& measure : topic_.measures) {
      slots[std::string(measure.metric)] = cure->row->text(measure.metric);
      slots[fmt::format("baseline {}", measure.metric)] = baseline.text(measure.metric);
    }
    slots["preload"] = preload_spec(*cure->row);
    std::vector<Snippet> advice;
    for (const auto& [lead, code] : cure->advice) {
      if (code.find("{preload}") == std::string::npos || !slots["preload"].empty()) {
        advice.push_back({fill_slots(lead, slots), fill_slots(code, slots)});
      }
    }
    return advice;
  }

 private:
  Lines lines_from(const Row& baseline) const {
    Lines lines;
    for (const Row* row : topic_.variants.empty() ? trusted_ : std::vector<const Row*>()) {
      if (row->entry->name == baseline.entry->name) {
        lines.push_back({row, "under " + slots_of(*row).at("allocator")});
      }
    }
    for (const Variant& variant : topic_.variants) {
      Settings wanted = parse_settings(variant.changes);
      wanted.merge(settings_of(baseline.name));
      const auto found = std::ranges::find_if(
          trusted_, [&](const Row* row) { return row->source == baseline.source && settings_of(row->name) == wanted; });
      if (found != trusted_.end() && std::ranges::count(lines, *found, &Line::row) == 0) {
        lines.push_back({*found, fill_slots(variant.words, slots_of(**found)), variant.advice});
      }
    }
    return lines;
  }

  bool counts(const Row& row) const {
    return topic_.proviso.metric.empty() || row.value(topic_.proviso.metric) >= topic_.proviso.least;
  }

  bool halves(const Row& row, const Row& baseline) const {
    return 2 * row.value(metric_) <= baseline.value(metric_) &&
           compare_rounds(*baseline.entry, *row.entry, metric_).has_moved();
  }

  std::string against(const Row& baseline, const Row& row) const {
    if (!counts(row)) {
      return row.has(topic_.proviso.metric) ? std::string(topic_.proviso.complaint) : "not known";
    }
    if (&row == &baseline) {
      return "";
    }
    if (const Comparison judged = compare_rounds(*baseline.entry, *row.entry, metric_); !judged.has_moved()) {
      return judged.verdict == Verdict::same ? "about the same" : "not clear";
    }
    const double ratio = row.value(metric_) / baseline.value(metric_);
    if (ratio > 0 && std::isfinite(ratio)) {
      return ratio_in_words(ratio, "more", "less");
    }
    return row.value(metric_) > baseline.value(metric_) ? "more" : "less";
  }

  const Topic& topic_;
  std::string_view metric_;
  std::vector<const Row*> trusted_;
};

/// page/types.d.ts describes the JSON.
std::vector<Figure> topic_figures(const Topic& topic, const Rows& rows, const Lines& lines) {
  std::vector<std::size_t> cited(lines.size());
  std::ranges::transform(lines, cited.begin(), [](const Line& line) { return line.row->index; });
  std::vector<Figure> figures;
  for (const Plot& plot : topic.plots) {
    std::vector<std::size_t> drawn;
    for (const Row& row : rows) {
      if (row.name.question == topic.question && agrees(row.name, parse_settings(plot.only))) {
        drawn.push_back(row.index);
      }
    }
    if (drawn.empty()) {
      continue;
    }
    nlohmann::json data{
        {"id", plot.id}, {"rows", drawn}, {"cited", cited}, {"axes", plot.axes}, {"baseline", plot.baseline}};
    for (const auto& [title, metric, first_part] : plot.panels.empty() ? topic.measures : plot.panels) {
      data["panels"].push_back({{"title", title}, {"metric", metric}, {"first_part", first_part}});
    }
    figures.push_back({std::string(plot.kind), std::string(plot.title), std::string(plot.caption), data.dump()});
  }
  return figures;
}

std::vector<std::string> notes_on_marks(const Lines& lines) {
  std::set<std::string> notes;
  for (const Line& line : lines) {
    for (const schema::Condition* condition : conditions_of(*line.row->entry)) {
      notes.insert(fmt::format("{} This row {}.", condition->mark, condition->phrase));
    }
  }
  return {notes.begin(), notes.end()};
}

}  // namespace

Finding finding_of(const Topic& topic, const Rows& rows) {
  Finding finding{.topic = std::string(topic.name)};
  const std::vector<Tally> tallies = tallies_of(topic.race, rows);
  const std::vector<std::string> safe = variants_with(tallies, Tally::Outcome::passed);
  if (topic.measures.empty()) {
    finding.sentence =
        tallies.empty() ? "" : fill_slots(topic.sentence, {{"figures", faults_in_words(topic.race, tallies)}});
    finding.table = tally_table(topic.race, tallies);
    finding.figures = topic_figures(topic, rows, {});
    for (const Variant& variant : topic.variants) {
      if (finding.advice.empty() && std::ranges::count(safe, variant.changes) > 0) {
        finding.advice = variant.advice;
      }
    }
    return finding;
  }

  const Judge judge(topic, rows);
  const Lines lines = judge.lines();
  finding.figures = topic_figures(topic, rows, lines);
  if (!lines.empty()) {
    Settings slots = slots_of(*lines.front().row);
    slots["figures"] = judge.figures(lines);
    finding.sentence = fill_slots(topic.sentence, slots);
    finding.table = judge.table(lines);
    finding.notes = notes_on_marks(lines);
    finding.advice = judge.advice(lines, safe);
  }
  return finding;
}

}  // namespace vmcost::tool
