// A benchmark program that is run by itself measures each repetition of each case in a process of its own.
#include "end_to_end/benchmarks/benchmark_run.hpp"

namespace vmcost::test {
namespace {

using testing::HasSubstr;
using FreshProcess = Unsanitized;

std::string reuse_case(const std::string& size) {
  return "--case=release/reuse/source:heap/strategy:direct/free_on:same/siblings:0/size:" + size;
}

/// Counted from the statistics that jemalloc prints as each one ends.
int processes_of(std::vector<std::string> arguments) {
  arguments.emplace_back("--allocator=jemalloc:stats_print=true:stats_print_opts=gmdablxeh");
  const std::string printed = BenchmarkRun("vmcost-release", arguments).process.err;
  int count = 0;
  for (auto at = printed.find("Begin jemalloc"); at != std::string::npos; at = printed.find("Begin jemalloc", at + 1)) {
    ++count;
  }
  return count;
}

TEST_F(FreshProcess, EachRepetitionHasOneButASingleCaseStays) {
  EXPECT_EQ(processes_of({reuse_case("1MiB"), reuse_case("2MiB"), "--benchmark_repetitions=3"}), 1 + (2 * 3));
  EXPECT_EQ(processes_of({reuse_case("1MiB"), "--benchmark_repetitions=3"}), 1);
}

TEST_F(FreshProcess, OneCaseDoesNotLeaveItsHeapToTheNext) {
  // glibc keeps a block of 16 MiB, and gives back one of 32 MiB.
  const BenchmarkRun result("vmcost-release", {reuse_case("16MiB"), reuse_case("32MiB"), "--allocator=glibc"});
  EXPECT_GT(result.value("size:16MiB", "kept_bytes"), 15 << 20);
  EXPECT_LT(result.value("size:32MiB", "kept_bytes"), 1 << 20);
}

TEST_F(FreshProcess, GooglesFlagsAndVariablesActOnceOnTheWhole) {
  const BenchmarkRun result("vmcost-release",
                            {small_stall, reuse_case("1MiB"), "--benchmark_min_time=4x", "--benchmark_time_unit=ms",
                             "--benchmark_enable_random_interleaving=true"},
                            {{"BENCHMARK_REPETITIONS", "2"}, {"BENCHMARK_REPORT_AGGREGATES_ONLY", "true"}});
  ASSERT_THAT(result.process, exits_with(0));
  const nlohmann::json& row = result.row("siblings:0/size:1MiB/iterations:1/manual_time_mean");
  EXPECT_EQ(result.json.at("benchmarks").size(), 2U * 4);
  EXPECT_EQ(row.at("repetitions"), 2);
  EXPECT_EQ(row.at("samples"), 4);
  EXPECT_EQ(row.at("time_unit"), "ms");
  EXPECT_GT(row.at("real_time").get<double>() * 1e6, row.at("free_ns"));
  EXPECT_EQ(result.json.at("context").at("traces").size(), 1U);
}

TEST_F(FreshProcess, HasTheAllocatorAndTheReleaseThatWereAskedForOrLoaded) {
  const std::vector<std::string> cases{small_stall, reuse_case("1MiB")};
  const BenchmarkRun loaded("vmcost-release", cases,
                            {{"LD_PRELOAD", "libjemalloc.so.2"}, {"MALLOC_CONF", "dirty_decay_ms:-1"}});
  EXPECT_THAT(loaded.process, exits_with(0));
  EXPECT_NEAR(loaded.value("stall", "returned_ratio"), 0, 0.05);
  EXPECT_THAT(BenchmarkRun("vmcost-release", {cases[0], cases[1], "--allocator=glibc:release=deferred"}).process,
              exits_with(0));
}

TEST_F(FreshProcess, ThatDiesFailsItsOwnCaseOnly) {
  const BenchmarkRun result("vmcost-heap", {faulty_allocator, "--benchmark_filter=growth|sharing"},
                            {{"FAULT", "crash"}});
  EXPECT_THAT(result.process, exits_with(3, "FAILED heap/growth"));
  EXPECT_THAT(result.row("growth").value("error_message", ""), HasSubstr("exited with code 42"));
  EXPECT_GT(result.value("sharing", "real_time"), 0);
}

}  // namespace
}  // namespace vmcost::test
