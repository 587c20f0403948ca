// Google Benchmark's own reporters write the rows. These keep from them what would be a wrong number.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "harness/program/context.hpp"
#include "harness/program/fixture.hpp"
#include "harness/program/flags.hpp"
#include "harness/program/terminal_table.hpp"

namespace vmcost::bench {

/// Collects the rows of measured cases, less any value that is not finite.
class RowCollector : public benchmark::BenchmarkReporter {
 public:
  RowCollector(RunFacts context, const std::vector<Outcome>& outcomes)
      : context_(std::move(context)), outcomes_(outcomes) {}

  bool ReportContext(const Context& machine) override;
  void ReportRuns(const std::vector<Run>& runs) override;

  /// All that was collected, as a whole document.
  std::string document(Format format) const;

 protected:
  /// Writes the context to `reporter`, and what goes beside it to `notes`.
  void introduce(benchmark::BenchmarkReporter& reporter, std::ostream& notes) const;
  std::vector<Run> reportable(const std::vector<Run>& runs) const;

 private:
  RunFacts context_;
  const std::vector<Outcome>& outcomes_;
  std::optional<Context> machine_;
  std::vector<Run> rows_;
};

/// Prints rows on standard output as they come: in a table that fits on a terminal, and else as Google Benchmark does.
class LiveConsole final : public RowCollector {
 public:
  LiveConsole(RunFacts context, const std::vector<Outcome>& outcomes, const Selection& selection);

  bool ReportContext(const Context& machine) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

 private:
  /// Google Benchmark's, with its colour and table flags applied.
  benchmark::BenchmarkReporter& console_ = *benchmark::CreateDefaultDisplayReporter();
  std::optional<TerminalTable> table_;
};

}  // namespace vmcost::bench
