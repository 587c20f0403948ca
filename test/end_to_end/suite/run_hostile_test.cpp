// `run` on a machine, or with a user, that does not cooperate.
#include <csignal>

#include "end_to_end/suite/run_fixture.hpp"
#include "kit/processes.hpp"
#include "vmcost/os/affinity.hpp"

namespace vmcost::test {
namespace {

using namespace std::chrono_literals;
using support::ProcessResult;
using testing::ContainsRegex;
using testing::HasSubstr;

class HostileRun : public RunFixture {
 protected:
  /// The command of a run whose fourth measurement, the last of round 2, hangs in a process that its program started.
  /// Its cases have no bystander, so that a busy machine has none of them taken again.
  Words hanging_in_second_round() {
    intercept(R"(case "$*" in *--case=*) echo >>count
      if [ $(wc -l <count) = 4 ]; then sleep 600 & echo $! >new; mv new sleeper; wait; fi;; esac)");
    return command({"--allocator", "glibc", "--rounds", "5", "--set", "bystander=none"});
  }

  pid_t sleeper() const {
    EXPECT_TRUE(eventually([&] { return exists(scratch / "bin/sleeper"); }));
    return std::stoi(scratch.read("bin/sleeper"));
  }

  ProcessResult stop_with(int signal) {
    support::Process process({.argv = hanging_in_second_round()});
    const pid_t orphan = sleeper();
    kill(process.pid(), signal);
    const ProcessResult ended = process.wait(120s);
    EXPECT_EQ(ended.end, ProcessResult::End::signalled) << ended;
    EXPECT_EQ(ended.code, signal);
    EXPECT_TRUE(eventually([&] { return !is_running(orphan); }));
    EXPECT_EQ(result("glibc").at("context").at("incomplete"), "true");
    return ended;
  }

  static std::string library_of(const std::string& allocator) {
    const auto described = run_program("vmcost-release", {"--describe", "--allocator=" + allocator});
    return nlohmann::json::parse(described.out).at("context").at("allocator_path");
  }
};

TEST_F(HostileRun, CtrlCKeepsEveryFinishedMeasurement) {
  EXPECT_THAT(stop_with(SIGINT).out, HasSubstr("medians of 1 to 2 rounds"));
  EXPECT_EQ(rounds("glibc").size(), 3U);
}

TEST_F(HostileRun, SigtermKeepsEveryFinishedMeasurement) {
  EXPECT_THAT(stop_with(SIGTERM).out, HasSubstr("Interrupted"));
  EXPECT_EQ(rounds("glibc").size(), 3U);
}

TEST_F(HostileRun, SigkillKeepsEveryFinishedRoundAndFreesTheFolder) {
  stop_with(SIGKILL);
  EXPECT_EQ(rounds("glibc").size(), 2U);
  EXPECT_THAT(vmcost_run({"--allocator", "glibc"}), exits_with(0));
}

TEST_F(HostileRun, ACrashIsReportedWithItsCommandAndTheOthersGoOn) {
  intercept(R"(ulimit -c 0; case "$*" in *--case=*direct*jemalloc*) kill -SEGV $$;; esac)");
  const auto process = vmcost_run({"--allocator", "glibc,jemalloc", "--rounds", "2"});
  EXPECT_THAT(process, exits_with(3, "1 measurement failed"));
  EXPECT_THAT(process.out, ContainsRegex("Failed under jemalloc: was killed by signal 11[^\n]*\n[^\n]* --case="));
  EXPECT_THAT(result("jemalloc").dump(), HasSubstr(R"("error_occurred":true)"));
  EXPECT_EQ(rounds("jemalloc").size(), 2U);
  EXPECT_EQ(rounds("glibc").size(), 4U);
}

TEST_F(HostileRun, AHangIsStoppedAndTheOthersGoOn) {
  intercept(R"(case "$*" in *--case=*direct*) sleep 600 & echo $! >sleeper; wait;; esac)");
  EXPECT_THAT(vmcost_run({"--allocator", "glibc", "--timeout", "4s"}), exits_with(3, "timed out"));
  EXPECT_EQ(rounds("glibc", "purge_first").size(), 1U);
  EXPECT_TRUE(eventually([&] { return !is_running(sleeper()); }));
}

TEST_F(HostileRun, ASecondRunMayNotShareTheFolderOfOneThatIsGoing) {
  const support::Process first({.argv = hanging_in_second_round()});
  sleeper();
  const nlohmann::json before = result("glibc");
  EXPECT_THAT(vmcost_run({"--allocator", "glibc"}), exits_with(2, "another vmcost run"));
  EXPECT_EQ(result("glibc"), before);
}

TEST_F(HostileRun, ALaterRunKeepsWhatItReplaces) {
  ASSERT_THAT(vmcost_run({"--allocator", "glibc"}), exits_with(0));
  const nlohmann::json first = result("glibc");
  EXPECT_THAT(vmcost_run({"--allocator", "glibc", "--rounds", "3"}).out, HasSubstr("glibc.json.~1~"));
  EXPECT_EQ(read_json(out / "glibc.json.~1~"), first);
  EXPECT_FALSE(exists(out / "glibc.json.~2~"));
  EXPECT_EQ(rounds("glibc").size(), 6U);
}

TEST_F(HostileRun, ALaterRunNamesTheResultsThatItLeavesBesideItsOwn) {
  EXPECT_EQ(vmcost_run({"--allocator", "old=glibc"}).out.find("not from this run"), std::string::npos);
  EXPECT_THAT(vmcost_run({"--allocator", "glibc"}).out, HasSubstr("not from this run: " + (out / "old.json").string()));
}

TEST_F(HostileRun, OutputThatCannotBeWrittenIsFoundBeforeAnyMeasurement) {
  intercept(R"(case "$*" in *--case=*) touch measured;; esac)");
  EXPECT_THAT(vmcost_run({"--out", scratch.write("file", "") / "below"}), exits_with(2, "cannot make the folder"));
  EXPECT_THAT(vmcost_run({"--out", scratch / "file"}), exits_with(2, "cannot make the folder"));
  // A limit on the size of files stands in for a full disk, which not every machine lets a test arrange.
  EXPECT_THAT(in_shell(R"(ulimit -f 100; "$@")", {}), exits_with(2, "no room in"));
  EXPECT_FALSE(exists(out));
  create_directories(out / "mimalloc.json");
  EXPECT_THAT(vmcost_run({}), exits_with(2, "mimalloc.json"));
  EXPECT_FALSE(exists(scratch / "bin/measured"));
}

TEST_F(HostileRun, AFolderThatVanishesCostsTheFilesButNotTheTables) {
  intercept(R"(case "$*" in *--case=*) rm -rf "../my results";; esac)");
  const auto process = vmcost_run({"--allocator", "glibc", "--rounds", "2"});
  EXPECT_THAT(process, exits_with(3, "glibc.json"));
  EXPECT_THAT(process.out, HasSubstr("purge_first"));
}

TEST_F(HostileRun, AClosedPipeOrStreamCostsNoResult) {
  EXPECT_THAT(in_shell(R"(set -o pipefail; "$@" 2>&1 | true)", {"--allocator", "glibc"}), exits_with(0));
  EXPECT_EQ(rounds("glibc").size(), 2U);
  in_shell(R"("$@" <&- >&- 2>&-)", {"--allocator", "jemalloc"});
  EXPECT_EQ(rounds("jemalloc").size(), 2U);
}

TEST_F(HostileRun, AMissingDefaultAllocatorIsLeftOutAndSaidToBe) {
  intercept(R"(case "$*" in *=mimalloc*) set -- --describe --allocator=/absent/libmimalloc.so;; esac)");
  const auto process = vmcost_run({});
  ASSERT_THAT(process, exits_with(0, "Leaving out mimalloc"));
  EXPECT_THAT(process.out, ContainsRegex("Left out +mimalloc"));
  EXPECT_TRUE(exists(out / "jemalloc.json"));
  EXPECT_FALSE(exists(out / "mimalloc.json"));
  EXPECT_THAT(vmcost_run({"--allocator", "glibc,mimalloc"}), exits_with(2, "/absent/libmimalloc.so"));
}

TEST_F(HostileRun, ARealFullDiskAndARealMissingAllocator) {
  // The mounts exist only for this one command.
  const auto after = [&](const std::string& mount) {
    return in_shell(
        "unshare --map-root-user --mount sh -c " + support::shell_line({mount + R"( && exec "$@")"}) + R"( sh "$@")",
        {});
  };
  create_directories(out);
  if (!in_shell("unshare --map-root-user --mount mount -t tmpfs none 'my results'", {}).succeeded()) {
    GTEST_SKIP() << "no mount namespace is allowed here";
  }
  EXPECT_THAT(after("mount -t tmpfs -o size=200k none 'my results'"), exits_with(2, "No space left on device"));
  EXPECT_THAT(after(support::shell_line({"mount", "--bind", "/dev/null", library_of("jemalloc")})),
              exits_with(0, "Leaving out jemalloc"));
  EXPECT_FALSE(exists(out / "jemalloc.json"));
}

TEST_F(HostileRun, ALibraryThatIsNoAllocatorGetsNoRow) {
  const auto maths = std::filesystem::path(library_of("glibc")).replace_filename("libm.so.6");
  EXPECT_THAT(vmcost_run({"--allocator", maths}), exits_with(2, "malloc"));
  EXPECT_THAT(vmcost_run({"--allocator", scratch.write("text.so", "text")}), exits_with(2, "text.so"));
  EXPECT_FALSE(exists(out));
}

TEST_F(HostileRun, AnAllocatorIsLoadedFromAPathWithSpaces) {
  std::filesystem::copy_file(library_of("jemalloc"), scratch / "my malloc.so");
  ASSERT_THAT(vmcost_run({"--allocator", "mine=" + (scratch / "my malloc.so").string()}), exits_with(0));
  EXPECT_EQ(result("mine").at("context").at("allocator"), "jemalloc");
  EXPECT_EQ(rounds("mine").size(), 2U);
}

TEST_F(HostileRun, AnInheritedEnvironmentChangesNoLabel) {
  ASSERT_THAT(vmcost_run({}, {{"LD_PRELOAD", library_of("mimalloc")},
                              {"MALLOC_CONF", "retain:false"},
                              {"BENCHMARK_REPETITIONS", "3"},
                              {"BENCHMARK_FILTER", "nothing"}}),
              exits_with(0));
  for (const char* allocator : {"glibc", "jemalloc", "mimalloc"}) {
    EXPECT_EQ(result(allocator).at("context").at("allocator"), allocator);
    EXPECT_EQ(result(allocator).at("context").value("allocator_options", ""), "");
    EXPECT_EQ(rounds(allocator).size(), 2U);
  }
}

TEST_F(HostileRun, ADecimalCommaLocaleChangesNoNumber) {
  const auto made = run({.argv = {source_path("test/kit/needs"), "/usr/share/i18n/locales/de_DE", "--", "localedef",
                                  "-i", "de_DE", "-f", "ISO-8859-1", "./de_DE"},
                         .directory = scratch.path()});
  if (made.code == 77) {
    GTEST_SKIP() << made.out;
  }
  ASSERT_THAT(made, exits_with(0));
  const support::EnvironmentChanges german{{"LOCPATH", scratch.path()}, {"LC_ALL", "de_DE"}};
  ASSERT_EQ(run({.argv = {"locale", "decimal_point"}, .environment = german}).out, ",\n");
  const auto process = vmcost_run({"--allocator", "glibc", "--set", "size=1.5M", "--min-time", "1.5ms"}, german);
  ASSERT_THAT(process, exits_with(0));
  EXPECT_EQ(rounds("glibc", "size:1536KiB").size(), 2U);
  EXPECT_THAT(process.out, testing::Not(ContainsRegex("[0-9],[0-9]+ [mun]?s")));
}

TEST_F(HostileRun, ImpossibleSizesAreSkippedOrRefused) {
  const auto huge = vmcost_run({"--set", "size=1T", "--set", "threads=40"});
  EXPECT_THAT(huge, exits_with(3, "every selected case was skipped"));
  EXPECT_THAT(huge.out, ContainsRegex("Skipped: [^\n]*TiB"));
  EXPECT_THAT(vmcost_run({"--set", "size=0"}), exits_with(2, "size"));
  // Whether as bad input or as a skip, neither may be tried.
  const auto not_tried = testing::AnyOf(exits_with(2, "--set"), exits_with(3, "every selected case was skipped"));
  EXPECT_THAT(vmcost_run({"--set", "threads=100000"}), not_tried);
  EXPECT_THAT(vmcost_run({"--set", "size=4194304T", "--set", "threads=4"}), not_tried);
}

TEST_F(HostileRun, OnOneCpuRowsAreMarkedAndRacesSkipped) {
  const ScopedAffinity one_cpu(std::vector{allowed_cpus().back()});
  const auto process = vmcost_run({"--allocator", "glibc", "--filter", "release/stall|fence/litmus"});
  ASSERT_THAT(process, exits_with(0));
  EXPECT_THAT(process.out, ContainsRegex("purge_first[^\n]* ~?\\* "));
  EXPECT_THAT(process.out, ContainsRegex("Skipped: [^\n]*CPU[^/]*fence/litmus"));
}

TEST_F(HostileRun, TheCommandAloneSaysWhatIsMissing) {
  vmcost = scratch / "vmcost";
  copy_file(program("vmcost"), vmcost);
  EXPECT_THAT(vmcost_run({}), exits_with(2, "VMCOST_BUILD_BENCHMARKS"));
}

}  // namespace
}  // namespace vmcost::test
