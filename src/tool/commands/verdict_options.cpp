#include "tool/commands/verdict_options.hpp"

#include <algorithm>
#include <iostream>

#include <fmt/format.h>

#include "support/output_file.hpp"
#include "support/text.hpp"
#include "text/writers.hpp"
#include "tool/comparison/file.hpp"
#include "tool/comparison/gate.hpp"
#include "tool/topics/scorecard.hpp"
#include "tool/views/comparison_view.hpp"

namespace vmcost::tool {
namespace {

using support::InputError;

double parse_confidence(const std::string& text) {
  const double confidence = parse_fraction(text);
  if (confidence < 0.5 || confidence > 0.999999) {
    throw InputError("it must be from 50% to 99.9999%");
  }
  return confidence;
}

bool is_markdown(const std::string& format) {
  if (format != "table" && format != "markdown") {
    throw InputError(fmt::format("unknown format '{}'; {}", format, support::suggest(format, {"table", "markdown"})));
  }
  return format == "markdown";
}

}  // namespace

std::vector<Option> VerdictOptions::options() {
  return {
      {.name = "--metric",
       .value = "NAME[,NAME...]",
       .help = "What to compare: real_time, any counter, or all. NAME:higher says that more is better. Default: "
               "real_time and the key counters of each case.",
       .take = [this](const std::string& list) { criteria_.metrics.add(list); },
       .repeatable = true},
      {"--threshold", "PERCENT",
       fmt::format("The smallest change that matters. Default: {:g}%.", criteria_.threshold * 100),
       [this](const std::string& text) { criteria_.threshold = parse_fraction(text); }},
      {"--confidence", "PERCENT",
       fmt::format("That no verdict of a change is false. Default: {:g}%.", criteria_.confidence * 100),
       [this](const std::string& text) { criteria_.confidence = parse_confidence(text); }},
      {"--fail-on-regression", "",
       "Exit with 1 if anything is worse, and with 3 if something looks worse and may be noise, if a case is missing "
       "or "
       "failed, or if too little is steady enough to guard.",
       enable(gate_)},
      {"--format", "table|markdown", "For a terminal (the default), or for a pull request.",
       [this](const std::string& format) { markdown_ = is_markdown(format); }},
      {"--json", "FILE", "Also write the comparisons there, for scripts and for 'vmcost report'.",
       [this](const std::string& path) { json_ = path; }},
  };
}

void VerdictOptions::check_output(const std::vector<std::filesystem::path>& inputs) const {
  if (json_) {
    support::check_output("--json", *json_, inputs);
  }
}

support::ExitCode VerdictOptions::deliver(const ComparisonSet& set) const {
  Document document = describe(set, !markdown_);
  if (const Document costs = scorecard(set.rankings); !costs.empty()) {
    document.emplace_back(Heading{"Scorecard"});
    append(document, costs);
  }
  std::cout << (markdown_ ? to_markdown(document) : to_terminal(document)) << std::flush;
  if (json_) {
    support::replace_file(*json_, to_json(set));
  }
  if (!gate_) {
    return support::ExitCode::done;
  }
  const GateResult gate = apply_gate(set);
  std::cout << '\n' << (markdown_ ? to_markdown(gate.outcome()) : gate_text(gate));
  return gate.code;
}

std::vector<Option> remembering(std::vector<Option> options, std::vector<std::string>& retrial) {
  for (Option& option : options) {
    if (std::ranges::count(std::array{"--filter", "--budget", "--json", "--format"}, option.name) > 0) {
      continue;
    }
    option.take = [&retrial, given = option](const std::string& value) {
      given.take(value);
      if (!given.after_dashes || std::ranges::count(retrial, "--") == 0) {
        retrial.push_back(given.after_dashes ? "--" : given.name);
      }
      if (!given.value.empty()) {
        retrial.push_back(value);
      }
    };
  }
  return options;
}

std::string verdict_help() {
  std::string text = "Verdicts:";
  for (const Named<Verdict>& verdict : names(Verdict{})) {
    text += fmt::format("\n  {}: {}", verdict.name, verdict.summary);
  }
  return text;
}

}  // namespace vmcost::tool
