#include "tool/subjects/catalog.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "schema/case_name.hpp"
#include "support/text.hpp"
#include "text/terminal_text.hpp"
#include "text/wording.hpp"

namespace vmcost::tool {
namespace {

/// Sizes, counts and durations have several spellings, and every question that has the axis takes them.
bool takes(const Catalog& catalog, const QuestionInfo& question, const AxisInfo& axis, const std::string& value) {
  return axis.values.empty() || std::ranges::any_of(catalog.cases, [&](const CaseInfo& info) {
           return info.question == question.name &&
                  schema::parse_case_name(info.name).find(axis.name).value_or(axis.default_value) == value;
         });
}

bool is_used(const Catalog& catalog, const std::string& axis_name, const std::string& value) {
  return std::ranges::any_of(catalog.questions, [&](const QuestionInfo& question) {
    const auto axis = std::ranges::find(question.axes, axis_name, &AxisInfo::name);
    return axis != question.axes.end() && takes(catalog, question, *axis, value);
  });
}

}  // namespace

std::string unused_settings_text(const Workload& workload, const Catalog& catalog) {
  std::set<std::string> axes;
  for (const QuestionInfo& question : catalog.questions) {
    std::ranges::transform(question.axes, std::inserter(axes, axes.end()), &AxisInfo::name);
  }
  std::string text;
  const auto warn = [&](const std::string& warning) { text += paragraph("Warning: " + harmless(warning), 0, 2); };
  for (const std::string& setting : workload.sets) {
    const std::size_t equals = setting.find('=');
    const std::string axis = setting.substr(0, equals);
    if (!axes.contains(axis)) {
      warn(fmt::format("no selected case has the axis '{}'; they have {}.", axis, listed({axes.begin(), axes.end()})));
      continue;
    }
    for (const std::string& value : support::split(setting.substr(equals + 1), ',')) {
      if (!is_used(catalog, axis, value)) {
        warn(fmt::format("no selected case has {}:{}.", axis, value));
      }
    }
  }
  return text;
}

}  // namespace vmcost::tool
