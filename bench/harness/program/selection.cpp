#include "harness/program/selection.hpp"

#include <regex.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include <fmt/format.h>

#include "os/words.hpp"
#include "support/exit_code.hpp"
#include "support/text.hpp"

namespace vmcost::bench {
namespace {

using support::InputError;
using Values = std::map<std::string, std::vector<std::string>>;

constexpr std::size_t most_combinations = 100'000;

/// --benchmark_filter. It is applied here because Google Benchmark exits with 0 after a bad or unmatched one.
class Filter {
 public:
  explicit Filter(const std::string& pattern) : excludes_(pattern.starts_with('-')) {
    const std::string expression = pattern.empty() || pattern == "all" ? "." : pattern.substr(excludes_ ? 1 : 0);
    if (const int error = regcomp(&expression_, expression.c_str(), REG_EXTENDED | REG_NOSUB); error != 0) {
      std::array<char, 200> reason{};
      regerror(error, &expression_, reason.data(), reason.size());
      throw InputError(fmt::format("the filter '{}' is no regular expression: {}", pattern, reason.data()));
    }
  }
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;
  ~Filter() { regfree(&expression_); }

  /// The name may match with its suffix, as Google Benchmark prints it, or without, as `vmcost list` does.
  bool accepts(const Case& chosen) const {
    return (matches(chosen.full_name()) || matches(chosen.name())) != excludes_;
  }

 private:
  bool matches(const std::string& name) const { return regexec(&expression_, name.c_str(), 0, nullptr, 0) == 0; }

  bool excludes_;
  regex_t expression_{};
};

void add_new(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::count(names, name) == 0) {
    names.push_back(name);
  }
}

std::vector<std::string> axis_names(std::span<const Question> questions) {
  std::vector<std::string> names;
  for (const Question& question : questions) {
    for (const Axis& axis : question.axes) {
      add_new(names, axis.name);
    }
  }
  return names;
}

std::optional<Unaccepted> check_value(const std::vector<Question>& questions, const std::string& name,
                                      const std::string& value) {
  Unaccepted problem{.axis = name, .value = value};
  for (const Question& question : questions) {
    if (const Axis* axis = question.find_axis(name)) {
      try {
        axis->canonical(value);
        return std::nullopt;
      } catch (const InputError& error) {
        problem.axis_known = true;
        problem.reason = error.what();
        std::ranges::for_each(axis->choices,
                              [&](const Axis::Choice& choice) { add_new(problem.choices, choice.name); });
      }
    }
  }
  if (!problem.axis_known) {
    problem.choices = axis_names(questions);
    problem.reason = fmt::format("no question has an axis '{}'; {}", name, support::suggest(name, problem.choices));
  } else if (!problem.choices.empty()) {
    problem.reason = fmt::format("{} has no value '{}'; {}", name, value, support::suggest(value, problem.choices));
  }
  return problem;
}

/// The values of --set that this question has. An axis that is set twice takes the values of both.
Values overrides(const Question& question, const std::vector<Setting>& settings) {
  Values values;
  for (const Setting& setting : settings) {
    if (const Axis* axis = question.find_axis(setting.axis)) {
      std::vector<std::string>& accepted = values[setting.axis];
      for (const std::string& value : setting.values) {
        try {
          add_new(accepted, axis->canonical(value));
        } catch (const InputError&) {
          continue;  // It is another question's, or is reported as unaccepted.
        }
      }
    }
  }
  return values;
}

Values grid_values(const Question& question, const Grid& grid) {
  Values values;
  for (const std::string_view text : detail::fields(grid.settings)) {
    const Setting setting = parse_setting(text);
    const Axis* axis = question.find_axis(setting.axis);
    if (axis == nullptr) {
      throw InputError(fmt::format("{} has no axis '{}'; {}", question.name, setting.axis,
                                   support::suggest(setting.axis, axis_names({&question, 1}))));
    }
    for (const std::string& value : setting.values) {
      values[setting.axis].push_back(axis->canonical(value));
    }
  }
  return values;
}

std::vector<Case> combinations(const Question& question, Values values) {
  std::vector<std::vector<schema::AxisValue>> rows(1);
  for (const Axis& axis : question.axes) {
    const auto default_value = schema::default_of(question.name, axis.name);
    if (!values.contains(axis.name) && !default_value) {
      throw InputError(fmt::format("a case of {} needs a value for '{}'", question.name, axis.name));
    }
    const auto& choices = values.try_emplace(axis.name, 1, std::string(default_value.value_or(""))).first->second;
    if (rows.size() * choices.size() > most_combinations) {
      throw InputError(fmt::format("--set gives {} more than {} combinations", question.name, most_combinations));
    }
    decltype(rows) longer;
    for (const auto& row : rows) {
      for (const std::string& value : choices) {
        longer.emplace_back(row).push_back({axis.name, value});
      }
    }
    rows = std::move(longer);
  }
  std::vector<Case> cases;
  cases.reserve(rows.size());
  for (auto& row : rows) {
    cases.emplace_back(question, std::move(row));
  }
  return cases;
}

std::optional<std::string> why_invalid(const Case& chosen) {
  try {
    chosen.question().needs(chosen);
    return std::nullopt;
  } catch (const std::invalid_argument& error) {
    return fmt::format("{} is not a valid case: {}", chosen.name(), error.what());
  }
}

Case named_case(const std::vector<Question>& questions, std::string_view given) {
  const std::string name(schema::short_name(given));
  std::vector<std::string> question_names;
  for (const Question& question : questions) {
    question_names.push_back(question.name);
    if (name != question.name && !name.starts_with(question.name + "/")) {
      continue;
    }
    std::string settings = name.substr(question.name.size());
    std::ranges::replace(settings, '/', ' ');
    std::ranges::replace(settings, ':', '=');
    const std::vector<Case> cases = combinations(question, grid_values(question, {settings}));
    if (cases.size() != 1) {
      throw InputError(fmt::format("the case '{}' has more than one value for an axis", name));
    }
    if (const auto reason = why_invalid(cases.front())) {
      throw InputError(*reason);
    }
    return cases.front();
  }
  const std::string asked = name.substr(0, name.find('/', name.find('/') + 1));
  throw InputError(
      fmt::format("this program has no question '{}'; {}", asked, support::suggest(asked, question_names)));
}

/// A few grids of the quick profile are there to show an optional axis, which is one with a default. They must not add
/// twins to the cases of someone who sets every other axis, or who replaces the choices that such a grid is about.
bool is_displaced(const Question& question, const Values& grid, const Values& set) {
  bool shows_optional_axis = false;
  bool all_are_set = true;
  bool choice_is_replaced = false;
  for (const auto& [axis, values] : grid) {
    if (schema::default_of(question.name, axis)) {
      shows_optional_axis = shows_optional_axis || !set.contains(axis);
    } else if (!set.contains(axis)) {
      all_are_set = false;
    } else if (question.find_axis(axis)->kind == Axis::Kind::choice) {
      choice_is_replaced = choice_is_replaced || std::ranges::find_first_of(values, set.at(axis)) == values.end();
    }
  }
  return shows_optional_axis && (all_are_set || choice_is_replaced);
}

std::vector<Selection::Entry> profile_cases(const Question& question, const Request& request) {
  const Values set = overrides(question, request.settings);
  std::vector<Grid> grids = question.quick;
  std::erase_if(grids, [&](const Grid& grid) { return is_displaced(question, grid_values(question, grid), set); });
  if (request.full) {
    grids.insert(grids.end(), question.full.begin(), question.full.end());
  }
  std::vector<Selection::Entry> entries;
  for (const Grid& grid : grids) {
    Values values = set;
    values.merge(grid_values(question, grid));
    for (Case& chosen : combinations(question, std::move(values))) {
      entries.push_back({std::move(chosen), grid.headline});
    }
  }
  return entries;
}

std::vector<Selection::Entry> candidates(const std::vector<Question>& questions, const Request& request) {
  std::vector<Selection::Entry> entries;
  entries.reserve(request.case_names.size());
  for (const std::string& name : request.case_names) {
    entries.push_back({named_case(questions, name)});
  }
  for (const Question& question : request.case_names.empty() ? std::span(questions) : std::span<const Question>()) {
    std::ranges::move(profile_cases(question, request), std::back_inserter(entries));
  }
  return entries;
}

}  // namespace

Selection select_cases(const std::vector<Question>& questions, const Request& request) {
  const Filter filter(request.filter);
  Selection selection;
  for (const Setting& setting : request.settings) {
    for (const std::string& value : setting.values) {
      if (auto problem = check_value(questions, setting.axis, value)) {
        selection.unaccepted.push_back(std::move(*problem));
      }
    }
  }

  std::map<std::string, std::size_t> places;
  for (Selection::Entry& entry : candidates(questions, request)) {
    if (!filter.accepts(entry.chosen)) {
      continue;
    }
    if (const auto reason = why_invalid(entry.chosen)) {
      selection.first_invalid = selection.first_invalid.value_or(*reason);
    } else if (const auto [place, is_new] = places.emplace(entry.chosen.name(), selection.cases.size()); is_new) {
      selection.cases.push_back(std::move(entry));
    } else {
      selection.cases[place->second].headline |= entry.headline;
    }
  }
  return selection;
}

void require_runnable(const Selection& selection, const Request& request) {
  if (!selection.unaccepted.empty()) {
    throw InputError("--set: " + selection.unaccepted.front().reason);
  }
  if (selection.cases.empty()) {
    const std::string unmatched = fmt::format(
        "the filter '{}' matches no case; --benchmark_list_tests lists them, and --set or --profile=full gives others",
        request.filter);
    throw InputError(
        selection.first_invalid.value_or(request.filter.empty() ? "no case has these values together" : unmatched));
  }
}

}  // namespace vmcost::bench
