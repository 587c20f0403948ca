#include "tool/views/run_summary.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "schema/case_name.hpp"
#include "support/process.hpp"
#include "support/units.hpp"
#include "text/progress.hpp"
#include "text/wording.hpp"
#include "text/writers.hpp"
#include "tool/runner/rounds.hpp"
#include "tool/views/side_by_side.hpp"

namespace vmcost::tool {
namespace {

using Texts = std::vector<std::string>;

std::string machine_text(const Context& context) {
  Texts parts;
  const auto add = [&](std::string_view key, std::string_view before, std::string_view after) {
    if (const auto value = context.find(key); value && *value != "none") {
      parts.push_back(fmt::format("{}{}{}", before, *value, after));
    }
  };
  add("cpu_model", "", "");
  add("usable_cpus", "", context.find("usable_cpus") == "1" ? " CPU" : " CPUs");
  add("hypervisor", "hypervisor ", "");
  add("kernel", "Linux ", "");
  add("thp_enabled", "huge pages ", "");
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string method_text(const Plan& plan, const std::vector<Run>& runs) {
  std::size_t fewest = plan.settings.rounds;
  std::size_t most = 0;
  for (const Run& run : runs) {
    for (const CaseResult& result : run.cases) {
      if (result.status == Status::measured) {
        fewest = std::min(fewest, result.rounds());
        most = std::max(most, result.rounds());
      }
    }
  }
  if (most == 0) {
    return "none";
  }
  const std::string rounds = (fewest < most ? fmt::format("{} to ", fewest) : "") + counted(most, "round");
  return fmt::format("{}, each a fresh process; to judge a small difference, use 'vmcost ab'",
                     most == 1 ? rounds : "medians of " + rounds);
}

Table overview(const Plan& plan, const std::vector<Run>& runs) {
  Texts allocators(runs.size());
  std::ranges::transform(runs, allocators.begin(), [](const Run& run) { return allocator_text(run.context); });
  Table table{.columns = {{.keep_whole = true}, {}},
              .rows = {{"Machine", machine_text(runs.front().context)},
                       {"Allocators", fmt::to_string(fmt::join(allocators, ", "))},
                       {"Figures", method_text(plan, runs)}}};
  for (const LeftOut& left_out : plan.left_out) {
    table.rows.push_back({"Left out", left_out.allocator + ": " + left_out.reason});
  }
  if (runs.front().context.find(incomplete_key)) {
    table.rows.push_back({"Interrupted", "these are the results that were finished"});
  }
  return table;
}

/// Each reason once, over the cases that it applies to.
Document skipped_cases(const Plan& plan, const std::vector<Run>& runs) {
  std::map<std::string, Table> lists;
  for (const CaseInfo& info : plan.catalog().cases) {
    Texts labels;
    std::string reason;  // The first allocator's. The others' differ at most in how much memory was free just then.
    for (const Run& run : runs) {
      if (const CaseResult* result = run.find(info.name); result != nullptr && result->status == Status::skipped) {
        labels.push_back(run.label());
        reason = reason.empty() ? result->reason : reason;
      }
    }
    if (!labels.empty()) {
      reason += labels.size() < runs.size() ? fmt::format(" (under {})", listed(labels)) : "";
      Table& list = lists.try_emplace(reason, Table{.columns = {{}}, .indent = 2}).first->second;
      list.rows.push_back({std::string(schema::short_name(info.name))});
    }
  }
  Document document;
  for (const auto& [reason, list] : lists) {
    append(document, {Heading{"Skipped: " + reason}, list});
  }
  return document;
}

Document failed_cases(const Plan& plan, const std::vector<Run>& runs) {
  Document document;
  for (std::size_t index = 0; index < plan.catalog().cases.size(); ++index) {
    for (std::size_t lane = 0; lane < runs.size(); ++lane) {
      const CaseInfo& info = plan.lanes[lane].catalog().cases[index];
      if (const CaseResult* result = runs[lane].find(info.name); result && result->status == Status::error) {
        document.emplace_back(Snippet{fmt::format("Failed under {}: {}", runs[lane].label(), result->reason),
                                      support::shell_line(plan.lanes[lane].subject->command(info))});
      }
    }
  }
  return document;
}

}  // namespace

std::string allocator_text(const Context& context) {
  const std::string name = context.find("allocator").value_or("unknown");
  const std::string label = context.find("allocator_label").value_or(name);
  std::string text = name;
  if (const auto version = context.find("allocator_version"); version && !version->empty()) {
    text += ' ' + *version;
  }
  if (const auto options = context.find("allocator_options"); options && !options->empty()) {
    text += " with " + *options;
  }
  return label == name ? text : fmt::format("{} ({})", label, text);
}

std::string plan_text(const Plan& plan) {
  const std::vector<CaseInfo>& cases = plan.catalog().cases;
  const auto runnable = static_cast<std::size_t>(std::ranges::count_if(cases, std::not_fn(&CaseInfo::skipped)));
  Texts labels(plan.lanes.size());
  std::ranges::transform(plan.lanes, labels.begin(), &Side::label);
  std::string text = unused_settings_text(plan.settings.workload, plan.catalog());
  for (const LeftOut& left_out : plan.left_out) {
    text += paragraph(fmt::format("Leaving out {}: {}", left_out.allocator, left_out.reason), 0, 2);
  }
  if (runnable > 0) {
    const auto peak = static_cast<double>(plan.peak_memory());
    text += paragraph(fmt::format("{} of {} under {}: about {}{}.", counted(plan.settings.rounds, "round"),
                                  counted(runnable, "case"), listed(labels), rough_duration(plan.estimate()),
                                  peak > 0 ? "; the largest needs " + support::readable_size(peak) : ""));
  }
  if (const auto skipped = std::ranges::find_if(cases, [](const CaseInfo& info) { return info.skipped.has_value(); });
      skipped != cases.end()) {
    text += paragraph(fmt::format("{} cannot run here and will be skipped. The first: {}",
                                  counted(cases.size() - runnable, "case"), harmless(skipped->skipped.value_or(""))),
                      0, 2);
  }
  return text;
}

Document run_tables(const Plan& plan, const std::vector<Run>& runs) {
  Document document{overview(plan, runs)};
  append(document, side_by_side(plan.catalog(), runs));
  append(document, skipped_cases(plan, runs));
  append(document, failed_cases(plan, runs));
  return document;
}

Document short_summary(const Plan& plan, const std::vector<Run>& runs, const Document& findings) {
  const auto skipped = static_cast<std::size_t>(std::ranges::count_if(plan.catalog().cases, [&](const CaseInfo& info) {
    return std::ranges::any_of(runs, [&](const Run& run) {
      const CaseResult* result = run.find(info.name);
      return result != nullptr && result->status == Status::skipped;
    });
  }));
  Table facts = overview(plan, runs);
  if (skipped > 0) {
    facts.rows.push_back({"Skipped", counted(skipped, "case") + "; the report says why"});
  }
  facts.rows.push_back({"More", "the report has every finding, plot and case, and --tables prints them here"});
  Document document{facts, Heading{"Findings"}};
  append(document, findings);
  append(document, failed_cases(plan, runs));
  return document;
}

}  // namespace vmcost::tool
