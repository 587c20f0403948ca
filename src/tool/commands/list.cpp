#include <iostream>

#include "schema/case_name.hpp"
#include "text/writers.hpp"
#include "tool/commands/command.hpp"
#include "tool/commands/selection_options.hpp"
#include "tool/subjects/suite.hpp"

namespace vmcost::tool {
namespace {

Table glossary(const QuestionInfo& question) {
  Table table{.columns = {{.keep_whole = true}, {}}, .indent = 2, .captions = {{0, "Axes"}}};
  for (const AxisInfo& axis : question.axes) {
    table.rows.push_back({axis.name, axis.summary});
    if (!axis.default_value.empty()) {
      table.rows.back().back() += "; left out of a name when it is " + axis.default_value;
    }
    for (const Term& value : axis.values) {
      table.rows.push_back({"  " + value.name, value.summary});
    }
  }
  table.captions[table.rows.size()] = "Metrics";
  table.rows.push_back({"real_time", question.real_time});
  for (const Term& counter : question.counters) {
    table.rows.push_back({counter.name, counter.summary});
  }
  return table;
}

void explain(const QuestionInfo& question, const std::vector<CaseInfo>& cases) {
  std::cout << paragraph(question.name + ": " + question.summary, 0, 2) << '\n'
            << terminal_table(glossary(question)) << "Cases\n";
  for (const CaseInfo& info : cases) {
    if (info.question == question.name) {
      std::cout << "  " << harmless(schema::short_name(info.name)) << '\n'
                << (info.headline ? paragraph("a headline case: 'vmcost ab' takes it by default", 6) : "")
                << (info.skipped ? paragraph("skipped here: " + *info.skipped, 6) : "");
    }
  }
}

class ListCommand : public Command {
 public:
  Help help() const override {
    return {.name = "list",
            .summary = "Explain the questions, their axes and counters, and list their cases",
            .details =
                "Explains each question with its axes and metrics, and lists the cases that 'vmcost run' would "
                "take with the same options. It measures nothing.",
            .examples = {{"vmcost list --filter stall", "What one question varies and counts."},
                         {"vmcost list --names --profile full", "Every case of the wide sweeps, one to a line."}}};
  }

  std::vector<Option> options() override {
    std::vector<Option> options = selection_options(workload_);
    std::erase_if(options, [](const Option& option) { return option.name == "--min-time"; });
    options.push_back({"--names", "", "Print only the cases' names, for a script.", enable(names_only_)});
    return options;
  }

  support::ExitCode run() override {
    const Catalog catalog = Suite(suite_programs(), workload_).catalog();
    std::cerr << unused_settings_text(workload_, catalog);
    if (names_only_) {
      for (const CaseInfo& info : catalog.cases) {
        std::cout << harmless(schema::short_name(info.name)) << '\n';
      }
      return support::ExitCode::done;
    }
    for (const QuestionInfo& question : catalog.questions) {
      std::cout << (&question == catalog.questions.data() ? "" : "\n\n");
      explain(question, catalog.cases);
    }
    return support::ExitCode::done;
  }

 private:
  Workload workload_;
  bool names_only_ = false;
};

}  // namespace

std::unique_ptr<Command> make_list_command() { return std::make_unique<ListCommand>(); }

}  // namespace vmcost::tool
