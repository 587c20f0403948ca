#pragma once

#include <nlohmann/json.hpp>

#include "end_to_end/kit/programs.hpp"

namespace vmcost::test {

/// The JSON that a benchmark program printed. Parsing it is also the check that it is strict.
struct BenchmarkRun {
  BenchmarkRun(std::string_view name, std::vector<std::string> arguments,
               support::EnvironmentChanges environment = {}) {
    arguments.insert(arguments.begin(), {"--benchmark_format=json", "--benchmark_min_time=0"});
    process = run_program(name, std::move(arguments), std::move(environment));
    EXPECT_FALSE(process.out.empty()) << process;
    json = nlohmann::json::parse(process.out);
  }

  /// The first row whose name has `part`.
  const nlohmann::json& row(std::string_view part = "") const {
    for (const nlohmann::json& candidate : json.at("benchmarks")) {
      if (candidate.at("name").get<std::string>().find(part) != std::string::npos) {
        return candidate;
      }
    }
    throw std::runtime_error("no row has '" + std::string(part) + "': " + process.err);
  }

  double value(std::string_view part, const std::string& counter) const { return row(part).at(counter); }
  std::string context(const std::string& key) const { return json.at("context").at(key); }
  std::string skip_reason() const { return json.at("context").at("skipped").at(0).at("reason"); }

  support::ProcessResult process;
  nlohmann::json json;
};

/// For tests that choose an allocator, or count resident memory.
class Unsanitized : public testing::Test {
 protected:
  void SetUp() override {
    if (sanitized) {
      GTEST_SKIP() << "a sanitizer owns malloc and has memory of its own";
    }
  }
};

inline std::string stall_case(const std::string& middle, const std::string& size = "4MiB") {
  return "--case=release/stall/" + middle + "/size:" + size + "/threads:1";
}

/// Its fault is chosen by the variable FAULT.
inline const std::string faulty_allocator = "--allocator=" VMCOST_BUILD_DIR "/lib/libfaulty-malloc.so";

inline const std::string small_stall = stall_case("source:heap/strategy:direct/bystander:mmap/pages:small");

}  // namespace vmcost::test
