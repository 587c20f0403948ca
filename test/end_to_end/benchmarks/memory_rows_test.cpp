// Each row proves its label: bytes backed, bytes returned, faults taken.
#include "end_to_end/benchmarks/benchmark_run.hpp"
#include "vmcost/os/pages.hpp"

namespace vmcost::test {
namespace {

constexpr double mebibyte = 1 << 20;

class UnderEachAllocator : public Unsanitized, public testing::WithParamInterface<std::string> {
 protected:
  static BenchmarkRun measure(std::string_view name, std::vector<std::string> arguments) {
    arguments.push_back("--allocator=" + GetParam());
    BenchmarkRun result(name, std::move(arguments));
    EXPECT_THAT(result.process, exits_with(0));
    EXPECT_EQ(result.context("allocator"), GetParam());
    return result;
  }

  /// A remedy returns what a plain `free` would, and tcmalloc keeps even a block of 64 MiB.
  static double share_returned() { return GetParam() == "tcmalloc" ? 0 : 1; }
};

TEST_P(UnderEachAllocator, PurgingReturnsWhatAPlainFreeWouldAndCachingSaysThatItDoesNot) {
  const auto result = measure(
      "vmcost-release", {"--benchmark_filter=stall", "--set=source=heap", "--set=bystander=mmap", "--set=pages=small",
                         "--set=threads=1", "--set=size=64M", "--set=strategy=direct,purge_first,deferred,pool"});
  for (const char* strategy : {"strategy:direct", "purge_first", "deferred"}) {
    EXPECT_NEAR(result.value(strategy, "returned_ratio"), share_returned(), 0.1) << strategy;
  }
  EXPECT_NEAR(result.value("pool", "returned_ratio"), 0, 0.1);
  EXPECT_EQ(result.json.at("context").at("traces").size(), 4U);
}

TEST_P(UnderEachAllocator, StoringBacksHeapMemory) {
  const auto result =
      measure("vmcost-pretouch", {"--case=pretouch/touch/source:heap/method:store/pages:small/size:8MiB/threads:2"});
  EXPECT_GT(result.value("", "backed_ratio"), 0.95);
  EXPECT_LT(result.value("", "first_write_faults"), 20);
}

TEST_P(UnderEachAllocator, APoolTakesNoFaultsAndShowsWhatItKeepsInEveryRepetition) {
  const auto result =
      measure("vmcost-release", {"--case=release/reuse/source:heap/strategy:pool/free_on:other/siblings:1/size:16MiB",
                                 "--benchmark_repetitions=2"});
  EXPECT_LT(result.value("_mean", "faults"), 20);
  EXPECT_GT(result.value("_mean", "kept_bytes"), 15 * mebibyte);
}

TEST_P(UnderEachAllocator, RetentionNeverReportsLessThanIsLive) {
  const auto result =
      measure("vmcost-release", {"--case=release/retention/size:16MiB/survivors:200/activity:light/idle:1ms"});
  EXPECT_GT(result.value("", "live_bytes"), mebibyte);
  EXPECT_GE(result.value("", "purged_held_bytes"), result.value("", "live_bytes"));
}

TEST_P(UnderEachAllocator, ConcurrentFreesAndTheirCureAreInTheDefaultRun) {
  const auto result = measure("vmcost-release", {"--benchmark_filter=heap.*bystander:mmap.*threads:2$"});
  EXPECT_GT(result.value("strategy:direct", "stall_max_ns"), 0);
  EXPECT_NEAR(result.value("strategy:purge_first", "returned_ratio"), share_returned(), 0.1);
}

TEST_P(UnderEachAllocator, APurgeReturnsWhatTheAllocatorHeldBeforeAndNotAfter) {
  const auto result =
      measure("vmcost-release", {"--case=release/purge/bystander:malloc/size:32MiB", "--benchmark_min_time=1x"});
  const double dropped = result.value("", "held_bytes") - result.value("", "purged_held_bytes");
  const double returned = result.value("", "returned_ratio");
  EXPECT_NEAR(returned, dropped / (32 * mebibyte), 0.1);
  const std::string allocator = GetParam() + " " + result.context("allocator_version");
  if (allocator.starts_with("mimalloc 2.0.")) {
    // It purges only the calling thread's heap, so all that the bystander freed stays.
    EXPECT_NEAR(returned, 0, 0.02);
    EXPECT_GT(result.value("", "purged_held_bytes"), 30 * mebibyte);
  } else if (allocator.starts_with("mimalloc 3.4.") || GetParam() == "tcmalloc") {
    // They keep the pages around each survivor, and those of the bystander's cache.
    EXPECT_GT(returned, 0.5);
  } else if (GetParam() == "mimalloc") {
    GTEST_SKIP() << "what " << allocator << " returns is not known, and its versions differ";
  } else {
    EXPECT_NEAR(returned, 1, 0.12);
  }
}

INSTANTIATE_TEST_SUITE_P(Rows, UnderEachAllocator, testing::Values("glibc", "jemalloc", "mimalloc", "tcmalloc"),
                         [](const auto& info) { return info.param; });

using Rows = Unsanitized;

TEST_F(Rows, ReadingBacksNothingAndPaysAtTheFirstWrite) {
  const BenchmarkRun result("vmcost-pretouch",
                            {"--set=source=mmap", "--set=pages=small", "--set=threads=1", "--set=size=8M"});
  const double pages = 8 * mebibyte / static_cast<double>(page_size());
  EXPECT_LT(result.value("method:read", "backed_ratio"), 0.05);
  EXPECT_GE(result.value("method:read", "first_write_faults"), pages);
  EXPECT_GT(result.value("method:store", "backed_ratio"), 0.95);
  EXPECT_GE(result.value("method:store", "faults"), pages);
}

TEST_F(Rows, ReusedHeapIsShownAsBackedBeforehand) {
  const BenchmarkRun result("vmcost-pretouch",
                            {"--allocator=jemalloc:dirty_decay_ms=-1",
                             "--case=pretouch/touch/source:heap/method:none/pages:small/size:4MiB/threads:1"});
  EXPECT_GT(result.value("", "prebacked_ratio"), 0.95);
}

TEST_F(Rows, AnAllocatorThatKeepsMemoryShowsNoneReturned) {
  const BenchmarkRun result("vmcost-release", {"--allocator=jemalloc:dirty_decay_ms=-1", small_stall});
  EXPECT_NEAR(result.value("", "returned_ratio"), 0, 0.05);
}

TEST_F(Rows, TheWatchLastsUntilAPreloadedReleaseHasGivenTheMemoryBack) {
  const BenchmarkRun result(
      "vmcost-release", {stall_case("source:heap/strategy:direct/bystander:mmap/pages:small", "64MiB")},
      {{"LD_PRELOAD", VMCOST_BUILD_DIR "/lib/libvmcost-preload.so"}, {"VMCOST_RELEASE_ABOVE", "1M"}});
  EXPECT_THAT(result.process.err, testing::Not(testing::HasSubstr("cannot be preloaded")));
  EXPECT_NEAR(result.value("", "returned_ratio"), 1, 0.02);
}

TEST_F(Rows, LazilyFreedPagesAreShownApart) {
  const BenchmarkRun result("vmcost-release", {stall_case("source:mmap/strategy:lazy/bystander:none/pages:small")});
  EXPECT_NEAR(result.value("", "returned_ratio"), 0, 0.05);
  EXPECT_GT(result.value("", "lazy_free_bytes"), 3 * mebibyte);
  EXPECT_FALSE(result.row().contains("stall_max_ns"));
}

TEST_F(Rows, FreezingGlibcsThresholdBringsTheFaultsBack) {
  const std::string reuse = "--case=release/reuse/source:heap/strategy:direct/free_on:same/siblings:0/size:4MiB";
  EXPECT_LT(BenchmarkRun("vmcost-release", {reuse, "--allocator=glibc"}).value("", "faults"), 1);
  EXPECT_GE(BenchmarkRun("vmcost-release", {reuse, "--allocator=glibc:mmap_threshold=131072"}).value("", "faults"), 2);
}

TEST_F(Rows, FreshAndForkedMemoryFaultAtEachFirstWriteAndPretouchedMemoryDoesNot) {
  const BenchmarkRun result("vmcost-pretouch", {"--benchmark_filter=first_use", "--set=pages=small", "--set=size=8M"});
  for (const auto& [memory, share] : {std::pair("fresh", 1), std::pair("pretouched", 0), std::pair("forked", 1)}) {
    EXPECT_EQ(result.value(memory, "gained_bytes"), share * 8 * mebibyte) << memory;
    EXPECT_NEAR(result.value(memory, "faults"), share * 8 * mebibyte / static_cast<double>(page_size()), 8) << memory;
    EXPECT_GT(result.value(memory, "p99_ns"), 0) << memory;
  }
}

TEST_F(Rows, ACyclesFaultsAreOneThreadsHoweverManyThereAre) {
  const BenchmarkRun result("vmcost-release", {"--benchmark_filter=reuse/source:mmap", "--set=threads=3",
                                               "--set=size=1M", "--set=free_on=same,other", "--set=workers=threads"});
  for (const std::string free_on : {"same", "other"}) {
    EXPECT_NEAR(result.value("direct/free_on:" + free_on, "faults"), mebibyte / static_cast<double>(page_size()), 4);
    EXPECT_LT(result.value("pool/free_on:" + free_on, "faults"), 8);
  }
}

TEST_F(Rows, ProcessesDoTheWorkOfThreadsAndWhatAllKeepIsCounted) {
  const BenchmarkRun result("vmcost-release", {"--benchmark_filter=reuse/source:mmap", "--set=threads=3",
                                               "--set=size=4M", "--set=workers=processes"});
  EXPECT_THAT(result.process, exits_with(0));
  EXPECT_NEAR(result.value("pool", "kept_bytes"), 3 * 4 * mebibyte, 2 * mebibyte);
  EXPECT_LT(result.value("pool", "faults"), 8);
  EXPECT_GE(result.value("direct", "faults"), 2);
  EXPECT_LT(result.value("direct", "kept_bytes"), 2 * mebibyte);
}

TEST_F(Rows, ProcessesAreSkippedWhereTheyWouldLackTheAllocatorsThread) {
  const BenchmarkRun result("vmcost-release",
                            {"--benchmark_filter=workers:processes", "--allocator=jemalloc:background_thread=true"});
  EXPECT_THAT(result.skip_reason(), testing::HasSubstr("a thread of its own"));
}

TEST_F(Rows, APretouchHasStallsOnlyBesideABystander) {
  const BenchmarkRun result("vmcost-pretouch", {"--benchmark_filter=mmap/method:auto/pages:small.*threads:1"});
  EXPECT_FALSE(result.row("threads:1/iterations").contains("stall_max_ns"));
  EXPECT_GT(result.value("bystander:mmap", "stall_max_ns"), 0);
  EXPECT_GT(result.value("bystander:mmap", "idle_stall_max_ns"), 0);
  EXPECT_EQ(result.value("bystander:mmap", "backed_ratio"), 1);
}

TEST_F(Rows, AMapperIsMeasuredWhereANameHasOne) {
  const BenchmarkRun result("vmcost-release", {"--benchmark_filter=fault_only", "--set=size=4M"});
  for (const nlohmann::json& row : result.json.at("benchmarks")) {
    EXPECT_EQ(row.contains("mapper_stall_ns"),
              row.at("name").get<std::string>().find("mapper:on") != std::string::npos);
  }
  EXPECT_GT(result.value("smaps_rollup/bystander:fault_only/pages:small/size:4MiB/mapper:on", "mapper_stall_ns"), 0);
  EXPECT_NEAR(result.value("strategy:direct", "returned_ratio"), 1, 0.1);
}

TEST_F(Rows, AFileIsDirtyWhenItIsReleasedAndItsFileSystemIsNamed) {
  const BenchmarkRun result("vmcost-release", {"--benchmark_filter=source:file", "--set=size=8M", "--set=threads=2"},
                            {{"TMPDIR", "/dev/shm"}});
  EXPECT_EQ(result.context("file_system"), "tmpfs");
  for (const char* strategy : {"direct", "purge_first"}) {
    EXPECT_NEAR(result.value(strategy, "dirty_ratio"), 1, 0.1);
    EXPECT_FALSE(result.row(strategy).contains("returned_ratio"));
  }
}

TEST(StallCase, IsRefusedWhereAnAxisWouldHaveNoEffect) {
  const std::map<std::string, std::string> causes{
      {stall_case("source:heap/strategy:direct/bystander:mmap/pages:small") + "/pace:on", "does not purge"},
      {stall_case("source:heap/strategy:direct/bystander:none/pages:small") + "/mapper:on", "needs a bystander"},
      {stall_case("source:file/strategy:pool/bystander:mmap/pages:small"), "for reuse"},
      {stall_case("source:file/strategy:direct/bystander:mmap/pages:huge"), "huge pages"}};
  for (const auto& [name, cause] : causes) {
    EXPECT_THAT(run_program("vmcost-release", {name}), exits_with(2, cause));
  }
}

TEST(EveryMemoryCase, RunsUnlessTheKernelGaveItOtherPagesThanItNames) {
  for (const char* name : {"vmcost-release", "vmcost-pretouch"}) {
    const std::string many = "idle:[12]|threads:([3-9]|[0-9][0-9])";
    // A sanitizer's allocator has no forced purge, and it may have a thread that a forked process would lack.
    const std::string left_out = sanitized ? many + "|release/purge|processes" : many;
    std::vector<std::string> arguments{"--profile=full", "--set=size=2M", "--benchmark_min_time=1x",
                                       "--benchmark_filter=-" + left_out};
    const BenchmarkRun result(name, arguments);
    EXPECT_THAT(result.process, exits_with(0));
    const nlohmann::json& skipped = result.json.at("context").at("skipped");
    for (const nlohmann::json& entry : skipped) {
      EXPECT_THAT(entry.at("reason").get<std::string>(), testing::HasSubstr("huge pages")) << entry;
      EXPECT_THAT(entry.at("name").get<std::string>(), testing::ContainsRegex("pages:huge|source:heap")) << entry;
    }
    arguments.emplace_back("--benchmark_list_tests");
    EXPECT_EQ(result.json.at("benchmarks").size() + skipped.size(),
              std::ranges::count(run_program(name, arguments).out, '\n'));
  }
}

}  // namespace
}  // namespace vmcost::test
