// What the rows of vmcost-heap must say on any machine.
#include "end_to_end/benchmarks/benchmark_run.hpp"
#include "vmcost/os/affinity.hpp"

namespace vmcost::test {
namespace {

using testing::HasSubstr;
using HeapRows = Unsanitized;

BenchmarkRun heap_case(const std::string& name, const std::string& allocator, const std::string& samples = "1x") {
  return {"vmcost-heap", {"--case=heap/" + name, "--allocator=" + allocator, "--benchmark_min_time=" + samples}};
}

TEST(EveryHeapCase, RunsAndHasTheKeyCountersOfItsQuestion) {
  const BenchmarkRun result("vmcost-heap", {"--benchmark_min_time=1x"});
  EXPECT_THAT(result.process, exits_with(0));
  EXPECT_THAT(result.json.at("context").at("skipped"), testing::IsEmpty());
  const BenchmarkRun described("vmcost-heap", {"--describe"});
  ASSERT_EQ(described.json.at("questions").size(), 6U);
  for (const nlohmann::json& question : described.json.at("questions")) {
    const nlohmann::json& row = result.row(question.at("name").get<std::string>());
    EXPECT_GT(row.at("real_time"), 0) << row;
    for (const nlohmann::json& counter : question.at("key_counters")) {
      EXPECT_TRUE(row.contains(counter)) << counter << row;
    }
  }
}

TEST_F(HeapRows, NoAllocatorHoldsLessThanIsLive) {
  for (const std::string allocator : {"glibc", "jemalloc", "mimalloc", "tcmalloc"}) {
    const BenchmarkRun result("vmcost-heap", {"--allocator=" + allocator, "--benchmark_filter=-sharing|:long|:same",
                                              "--benchmark_min_time=1x"});
    ASSERT_THAT(result.process, exits_with(0));
    EXPECT_EQ(result.context("allocator"), allocator);
    for (const nlohmann::json& row : result.json.at("benchmarks")) {
      EXPECT_GT(row.at("overhead_ratio"), 0.95) << allocator << row;
    }
  }
}

TEST_F(HeapRows, OverheadShowsTheMemoryThatAnAllocatorWastes) {
  // Each block is then a mapping of its own: a page, for 135 bytes on average.
  EXPECT_GT(heap_case("churn/sizes:small/threads:1", "glibc:mmap_threshold=0:top_pad=0").value("", "overhead_ratio"),
            5);
}

TEST_F(HeapRows, MemoryDoesNotDependOnHowLongACaseIsSampled) {
  for (const char* name : {"churn/sizes:small/threads:1", "aging/phases:3"}) {
    const double once = heap_case(name, "glibc").value("", "overhead_ratio");
    EXPECT_NEAR(heap_case(name, "glibc", "6x").value("", "overhead_ratio"), once, once / 20) << name;
  }
}

TEST_F(HeapRows, AgingAsksTheSameOfEveryAllocatorAndReportsEachPhase) {
  const BenchmarkRun glibc = heap_case("aging/phases:11", "glibc");
  EXPECT_EQ(glibc.value("", "live_bytes"), heap_case("aging/phases:11", "jemalloc").value("", "live_bytes"));
  EXPECT_GT(glibc.value("", "live_bytes"), heap_case("aging/phases:11/survivors:0", "glibc").value("", "live_bytes"));
  EXPECT_GT(glibc.value("", "phase_1_overhead_ratio"), 1);
  EXPECT_EQ(glibc.value("", "phase_11_overhead_ratio"), glibc.value("", "overhead_ratio"));
  EXPECT_FALSE(glibc.row().contains("phase_12_overhead_ratio"));
}

TEST_F(HeapRows, SharedLinesAreCountedFromTheAddresses) {
  // glibc gives a thread the block that it has just freed, and mimalloc sends that block home.
  EXPECT_GT(heap_case("sharing/threads:2", "glibc").value("", "shared_line_ratio"), 0.2);
  EXPECT_EQ(heap_case("sharing/threads:2", "mimalloc").value("", "shared_line_ratio"), 0);
  EXPECT_EQ(heap_case("sharing/threads:1", "glibc").value("", "shared_line_ratio"), 0);
}

TEST_F(HeapRows, GrowthCountsTheMovesOfAnAllocatorWithSizeClasses) {
  // From 1 KiB to 4 KiB are seven steps. Only the last, from 3,896 B, stays within its class.
  EXPECT_EQ(heap_case("growth/size:4KiB/bystander:none", "jemalloc").value("", "moves"), 6);
}

TEST_F(HeapRows, AHandOffEndsOnOneCpu) {
  const ScopedAffinity one_cpu(std::vector{allowed_cpus().back()});
  for (const std::string way : {"batch:4096", "batch:16384", "batch:64/consumer:only_frees"}) {
    EXPECT_EQ(heap_case("handoff/sizes:small/free_on:other/threads:2/" + way, "glibc").value("", "oversubscribed"), 1);
  }
}

TEST(FullProfile, SweepsThreadsUpToTheCpusForEveryQuestionThatHasThem) {
  if (allowed_cpus().size() == 1) {
    GTEST_SKIP() << "there is nothing to sweep on one CPU";
  }
  const std::string all = "/threads:" + std::to_string(allowed_cpus().size()) + "/";
  for (const char* name : {"vmcost-heap", "vmcost-release", "vmcost-pretouch", "vmcost-fence", "vmcost-handshake"}) {
    std::map<std::string, bool> reaches_all;
    const BenchmarkRun described(name, {"--describe", "--profile=full", "--benchmark_filter=threads:"});
    for (const nlohmann::json& entry : described.json.at("cases")) {
      reaches_all[entry.at("question")] |= entry.at("name").get<std::string>().find(all) != std::string::npos;
    }
    EXPECT_THAT(reaches_all, testing::Each(testing::Pair(testing::_, true))) << name;
  }
}

TEST_F(HeapRows, ABudgetThatIsTooSmallSkipsEveryCase) {
  const BenchmarkRun result("vmcost-heap", {"--memory-limit=1M"});
  EXPECT_THAT(result.process, exits_with(3, "of memory"));
  EXPECT_THAT(result.json.at("benchmarks"), testing::IsEmpty());
}

TEST_F(HeapRows, AnAllocatorThatCorruptsABlockFailsTheCase) {
  const std::map<std::string, std::string> noticed_by{{"twice", "churn|handoff|turnover|sharing|aging"},
                                                      {"inside", "churn|handoff|turnover|aging"},
                                                      {"bad_copy", "growth"}};
  for (const auto& [fault, questions] : noticed_by) {
    const BenchmarkRun result("vmcost-heap", {faulty_allocator, "--set=sizes=small", "--benchmark_filter=" + questions},
                              {{"FAULT", fault}});
    EXPECT_THAT(result.process, exits_with(3)) << fault;
    EXPECT_THAT(result.json.at("benchmarks"), testing::Not(testing::IsEmpty())) << fault;
    for (const nlohmann::json& row : result.json.at("benchmarks")) {
      EXPECT_THAT(row.value("error_message", ""), HasSubstr("the allocator corrupted a live block")) << fault << row;
    }
  }
}

}  // namespace
}  // namespace vmcost::test
