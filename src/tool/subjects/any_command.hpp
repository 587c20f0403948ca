// Any command at all, measured from outside: one that ends by itself, or a server under a load.
#pragma once

#include "tool/subjects/footprint.hpp"
#include "tool/subjects/preloading.hpp"
#include "tool/subjects/printed_figure.hpp"
#include "tool/subjects/subject.hpp"

namespace vmcost::tool {

/// What the sides of one comparison share, so that all are measured alike.
struct Job {
  /// Of their one case.
  std::string name;
  std::vector<PrintedFigure> figures;
  /// Lines for the shell. With a load, the command is a server.
  std::string load;
  std::string ready;
  /// Whether the command gets a bystander, which measures its stall.
  bool with_stall = false;
  /// False once a side's first run was too short for a mean of its memory.
  bool is_long_enough = true;
};

/// The words that run a line in the shell.
inline Words in_shell(const std::string& line) { return {"/bin/sh", "-c", line}; }

class AnyCommand : public Subject {
 public:
  /// The command is the workload's arguments. Of the rest, it takes only the timeout.
  AnyCommand(Workload workload, const std::string& allocator, std::shared_ptr<Job> job);

  const Catalog& catalog() const override { return catalog_; }
  /// The first run carries the probe, and so is fit only to warm up.
  Outcome measure(const CaseInfo& info) override;
  Words command(const CaseInfo& /*info*/) const override { return workload_.arguments; }

 private:
  /// These add the metrics of one run to `result`, or throw the reason why it failed.
  Footprint run(const support::EnvironmentChanges& environment, CaseResult& result) const;
  Footprint serve(const support::EnvironmentChanges& environment, CaseResult& result) const;

  Workload workload_;
  std::shared_ptr<Job> job_;
  Preloading preloading_;
  Catalog catalog_;
  bool is_warm_ = false;
};

}  // namespace vmcost::tool
