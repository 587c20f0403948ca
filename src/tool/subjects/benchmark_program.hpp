// Somebody else's Google Benchmark program, which knows nothing of vmcost.
#pragma once

#include <set>

#include "tool/subjects/preloading.hpp"
#include "tool/subjects/subject.hpp"

namespace vmcost::tool {

/// Throws InputError, and soon, unless `program` is a Google Benchmark program or a wrapper of one.
void require_benchmark(const std::filesystem::path& program, const Workload& workload);

class BenchmarkProgram : public Subject {
 public:
  /// Of the workload it takes the filter, the times and the arguments.
  BenchmarkProgram(const std::filesystem::path& program, Workload workload, const std::string& allocator);

  const Catalog& catalog() const override { return catalog_; }
  Outcome measure(const CaseInfo& info) override;
  Words command(const CaseInfo& info) const override;

 private:
  Words start_;
  Workload workload_;
  Preloading preloading_;
  Catalog catalog_;
  std::set<std::string> verified_;
};

}  // namespace vmcost::tool
