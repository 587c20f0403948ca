// `run`, `list` and `doctor` as they are meant to be used.
#include <sys/mman.h>

#include "end_to_end/suite/run_fixture.hpp"
#include "kit/refusal.hpp"
#include "support/text.hpp"

namespace vmcost::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using RunCommand = RunFixture;
using DoctorCommand = RunFixture;

TEST_F(RunCommand, ShowsThreeAllocatorsSideBySideAndWritesAFileForEach) {
  const auto process = vmcost_run({"--rounds", "2", "--label", "commit=4f2a=1c"});
  ASSERT_THAT(process, exits_with(0, "2 rounds of 2 cases under glibc, jemalloc and mimalloc: about"));
  EXPECT_THAT(process.out, ContainsRegex("glibc +jemalloc +mimalloc\n"));
  EXPECT_THAT(process.out, ContainsRegex("purge_first[ ~*]*( +[0-9.]+ [mun]?s +[0-9.]+ [mun]?s +-?[0-9.]+%){3}"));
  EXPECT_THAT(process.err, HasSubstr("left  round 2/2"));
  EXPECT_THAT(process.err + process.out, Not(ContainsRegex("[\r\x1b]")));
  for (const char* allocator : {"glibc", "jemalloc", "mimalloc"}) {
    const nlohmann::json context = result(allocator).at("context");
    EXPECT_EQ(context.at("allocator"), allocator);
    EXPECT_EQ(context.at("label.commit"), "4f2a=1c");
    EXPECT_TRUE(context.at("num_cpus").is_number());
    EXPECT_FALSE(context.contains("incomplete"));
    EXPECT_EQ(rounds(allocator, "purge_first").size(), 2U);
  }
}

TEST_F(RunCommand, EveryQuestionGetsATableWithinAHundredColumns) {
  const auto process = run_vmcost({"run", "--tables", "--allocator", "glibc", "--rounds", "1", "--min-time", "1ms",
                                   "--set", "size=2MiB", "--out", out});
  ASSERT_THAT(process, exits_with(0));
  for (const auto& row : rounds("glibc")) {
    const std::vector<std::string> parts = support::split(row.at("name").get<std::string>(), '/');
    EXPECT_THAT(process.out, HasSubstr('\n' + parts[0] + '/' + parts[1] + ": "));
  }
  for (const std::string& line : support::split(process.out, '\n')) {
    const auto characters = std::ranges::count_if(line, [](char byte) { return (byte & 0xc0) != 0x80; });
    EXPECT_TRUE(characters <= 100 || line.find(out) != std::string::npos) << line;
  }
}

TEST_F(RunCommand, ManyQuestionsAreAnsweredOnOneScreen) {
  const auto process = run_vmcost({"run", "--rounds", "3", "--min-time", "1ms", "--set", "size=2MiB", "--out", out});
  ASSERT_THAT(process, exits_with(0));
  EXPECT_THAT(process.out, HasSubstr("\nFindings\n"));
  EXPECT_THAT(process.out,
              ContainsRegex("\nScorecard\n +glibc +jemalloc +mimalloc\n.*\noverhead after aging +[0-9]+%"));
  EXPECT_THAT(process.out, Not(HasSubstr("\nfence/cost: ")));
  EXPECT_THAT(process.out, HasSubstr("--tables"));
  EXPECT_LE(std::ranges::count(process.out + process.err, '\n'), 80) << process.err << process.out;
}

TEST_F(RunCommand, EachRoundOfEachCaseHasAProcessOfItsOwn) {
  intercept(R"(case "$*" in *--case=*) echo $$ >>started;; esac)");
  ASSERT_THAT(vmcost_run({"--allocator", "glibc,jemalloc", "--rounds", "3", "--set", "bystander=none"}), exits_with(0));
  EXPECT_EQ(std::ranges::count(scratch.read("bin/started"), '\n'), 2 * 2 * 3);
}

TEST_F(RunCommand, AProcessStillVerifiesAnAllocatorThatWasSetUpForIt) {
  intercept(R"(case "$*" in *--case=*) unset LD_PRELOAD;; esac)");
  EXPECT_THAT(vmcost_run({"--allocator", "jemalloc"}), exits_with(3, "malloc belongs to"));
}

TEST_F(RunCommand, ASweepHasAFileForEachValueAndIsRanked) {
  const auto process =
      vmcost_run({"--sweep", "jemalloc:dirty_decay_ms=0,-1", "--rounds", "3", "--set", "bystander=none"});
  ASSERT_THAT(process, exits_with(0));
  EXPECT_THAT(result("jemalloc_dirty_decay_ms=-1").at("context").at("allocator_options"), HasSubstr("decay_ms=-1"));
  EXPECT_FALSE(exists(out / "glibc.json"));
  EXPECT_THAT(process.out, ContainsRegex("vmcost exec --allocator jemalloc:dirty_decay_ms=(0|-1) -- COMMAND"));
  EXPECT_THAT(vmcost_run({"--sweep", "jemalloc:dirty_decay_ms=0,soon"}), exits_with(2, "soon"));
}

TEST_F(RunCommand, ALabelNamesTheFileAndOptionsAreRecorded) {
  ASSERT_THAT(vmcost_run({"--allocator", "tuned=jemalloc:retain=false"}), exits_with(0));
  EXPECT_THAT(result("tuned").at("context").at("allocator_options"), HasSubstr("retain=false"));
}

TEST_F(RunCommand, TheDefaultFolderIsNewEachTime) {
  Words argv = command({"--allocator", "glibc"});
  const auto option = std::ranges::find(argv, "--out");
  argv.erase(option, option + 2);
  for (int time = 0; time < 2; ++time) {
    const auto process = run({.argv = argv, .directory = scratch.path()});
    EXPECT_THAT(process.out, ContainsRegex("Results: results/20[-0-9]+T[-0-9]+Z(-2)?/glibc.json"));
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch / "results"), {}), 2);
}

TEST_F(RunCommand, ADryRunGivesTimeAndMemoryAndWritesNothing) {
  const auto process = run_vmcost({"run", "--profile", "full", "--dry-run", "--out", out});
  EXPECT_THAT(process.out, ContainsRegex("about [0-9]+ (h|min).*[ \n][0-9.]+[ \n][GM]iB"));
  EXPECT_FALSE(exists(out));
}

TEST_F(RunCommand, ADryRunSaysWhyACaseWillBeSkipped) {
  EXPECT_THAT(vmcost_run({"--set", "size=1GiB", "--memory-limit", "512M", "--dry-run"}).out,
              ContainsRegex("will be skipped[^\n]*1.00 GiB"));
}

TEST_F(RunCommand, ASettingThatReachesNoSelectedCaseGetsAWarning) {
  const auto plan = [](const std::string& filter, const std::string& setting) {
    return run_vmcost({"run", "--dry-run", "--filter", filter, "--set", setting}).out;
  };
  EXPECT_THAT(plan("release/retention", "threads=8"),
              ContainsRegex("no selected case has the axis 'threads'.*survivors"));
  EXPECT_THAT(plan("fence/cost", "method=local,store"),
              AllOf(HasSubstr("no selected case has method:store"), Not(HasSubstr("method:local"))));
  EXPECT_THAT(plan("release/reuse", "size=1M"), AllOf(HasSubstr("rounds of"), Not(HasSubstr("Warning"))));
  EXPECT_THAT(plan("handshake/latency", "fences=asymmetric"), AllOf(HasSubstr("rounds of"), Not(HasSubstr("Warning"))));
}

TEST_F(RunCommand, ACaseBeyondTheMemoryLimitIsSkippedWithItsReason) {
  const auto process = vmcost_run({"--allocator", "glibc", "--set", "size=1MiB,1GiB", "--memory-limit", "512M"});
  ASSERT_THAT(process, exits_with(0));
  EXPECT_THAT(process.out, ContainsRegex("Skipped: [^\n]*512"));
  EXPECT_EQ(result("glibc").at("context").at("skipped").size(), 2U);
  EXPECT_EQ(rounds("glibc").size(), 2U);
}

TEST_F(RunCommand, MistypedWordsGetASuggestionAndMakeNoFolder) {
  EXPECT_THAT(vmcost_run({"--set", "szie=1M"}), exits_with(2, "did you mean 'size'?"));
  EXPECT_THAT(vmcost_run({"--set", "strategy=purge_frist"}), exits_with(2, "did you mean 'purge_first'?"));
  EXPECT_THAT(vmcost_run({"--allocator", "jemaloc"}), exits_with(2, "did you mean 'jemalloc'?"));
  EXPECT_THAT(vmcost_run({"--filter", "relaese"}), exits_with(2, "did you mean 'release'?"));
  EXPECT_THAT(vmcost_run({"--profile", "ful"}), exits_with(2, "did you mean 'full'?"));
  EXPECT_THAT(vmcost_run({"--set", "strategy=sliced_unmap"}), exits_with(2, "is not a valid case"));
  EXPECT_THAT(vmcost_run({"--filter", "("}), exits_with(2, "("));
  EXPECT_FALSE(exists(out));
}

TEST(List, ExplainsAxesValuesAndCounters) {
  const auto process = run_vmcost({"list", "--filter", "release/stall"});
  ASSERT_THAT(process, exits_with(0));
  for (const char* term : {"strategy", "  purge_first", "real_time", "stall_max_ns"}) {
    EXPECT_THAT(process.out, ContainsRegex(std::string("\n  ") + term + "  +[A-Za-z]+"));
  }
  EXPECT_THAT(process.out, Not(HasSubstr("fence/")));
  EXPECT_THAT(process.out, ContainsRegex("strategy:purge_first[^\n]*\n +a headline case"));
}

TEST(List, AValueNeedsOnlyOneProgramThatTakesIt) {
  const auto process = run_vmcost({"list", "--names", "--set", "method=store,signal", "--filter", "[/]method:"});
  EXPECT_THAT(process.out, ContainsRegex("pretouch/touch/[^\n]*method:store/"));
  EXPECT_THAT(process.out, HasSubstr("fence/cost/method:signal/"));
}

TEST_F(DoctorCommand, LoadsTheAllocatorsAndNamesDistortions) {
  const auto process = run_vmcost({"doctor"}, {{"MALLOC_CONF", "retain:false"}});
  ASSERT_THAT(process, exits_with(0));
  EXPECT_THAT(process.out, ContainsRegex("jemalloc +yes: jemalloc [0-9]"));
  EXPECT_THAT(process.out, ContainsRegex("environment +Already set: [^\n]*MALLOC_CONF"));
  EXPECT_THAT(run_vmcost({"doctor", "--allocator", "jemalloc:no_such_option=1"}), exits_with(2));
}

TEST_F(DoctorCommand, SaysWhatTheRemediesCanDo) {
  EXPECT_THAT(run_vmcost({"doctor"}).out, ContainsRegex("purge_first +(A trial shows|No trial was possible)"));
  with_refusals({refused_advice(MADV_POPULATE_WRITE, EINVAL)}, [] {
    EXPECT_THAT(run_vmcost({"doctor"}).out, ContainsRegex("default pretouch +MADV_POPULATE_WRITE is not available"));
  });
}

TEST_F(DoctorCommand, TriesEachMechanism) {
  with_refusals({refused_advice(MADV_FREE, EINVAL)}, [] {
    const auto process = run_vmcost({"doctor"});
    EXPECT_THAT(process.out, ContainsRegex("MADV_FREE +no: "));
    EXPECT_THAT(process.out, ContainsRegex("MADV_DONTNEED +yes"));
  });
}

}  // namespace
}  // namespace vmcost::test
