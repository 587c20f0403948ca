#include <csignal>
#include <filesystem>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "end_to_end/kit/programs.hpp"
#include "kit/scratch_dir.hpp"

namespace vmcost::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Words = std::vector<std::string>;

constexpr std::size_t planted_bytes = std::size_t{128} << 20;

std::string planted_program(const std::string& name = "planted") { return VMCOST_BUILD_DIR "/test/bin/" + name; }

/// Several times over, so that a bystander that is short of a CPU still meets one.
Words planted(const std::string& scenario, const std::string& name = "planted") {
  return {planted_program(name), scenario, "128", "4"};
}

class Watch : public testing::Test {
 protected:
  void watch(const Words& command, Words arguments = {"--above", "500us"}) {
    arguments.insert(arguments.begin(), "watch");
    arguments.insert(arguments.end(), {"--json", scratch / "seen.json", "--"});
    arguments.insert(arguments.end(), command.begin(), command.end());
    result = run_vmcost(arguments);
    seen = read_json(scratch / "seen.json");
  }

  void expect_cause(const std::string& call, const std::string& function) {
    ASSERT_THAT(seen["stalls"], Not(IsEmpty())) << result;
    const json& cause = seen["stalls"][0]["cause"];
    ASSERT_TRUE(cause.is_object()) << result;
    EXPECT_EQ(cause["call"], call) << result;
    EXPECT_THAT(cause["stack"][0].get<std::string>(), HasSubstr(function)) << cause;
    EXPECT_EQ(seen["calls"][0], cause);
  }

  void expect_no_cause() {
    for (const json& stall : seen["stalls"]) {
      EXPECT_TRUE(stall["cause"].is_null()) << stall;
    }
  }

  /// The slow calls whose size is not a page or two, and so not the ticker's.
  Words large_calls() const {
    Words names;
    for (const json& call : seen["calls"]) {
      if (call["bytes"] >= planted_bytes / 2) {
        names.push_back(call["call"]);
      }
    }
    return names;
  }

  ScratchDir scratch;
  support::ProcessResult result;
  json seen;
};

TEST_F(Watch, NamesAFreeWithItsSizeThreadAndFunctionAndEndsWithTheTestOfACure) {
  watch(planted("free"));
  EXPECT_THAT(result, exits_with(0, "planted::drop_cache"));
  EXPECT_EQ(result.out, "");
  EXPECT_EQ(seen["vmcost_watch_format"], "1");
  expect_cause("free", "planted::drop_cache(void*)");
  EXPECT_NEAR(seen["calls"][0]["bytes"], planted_bytes, 8192);
  EXPECT_EQ(seen["calls"][0]["thread"], "planted");
  EXPECT_THAT(result.err,
              testing::EndsWith(",glibc:release=deferred --metric stall_max_ns,real_time,peak_rss_bytes -- " +
                                support::shell_line(planted("free")) + "\n"));
}

TEST_F(Watch, BlamesAForkAndNotTheThreadThatSpinsBehindIt) {
  watch({planted_program(), "fork", "256", "8"});
  expect_cause("fork", "take_snapshot");
  EXPECT_GE(seen["calls"][0]["bytes"], 2 * planted_bytes);
  EXPECT_EQ(seen["calls"][0]["huge_pages_off"], true);
}

TEST_F(Watch, NamesAFunctionThatLeftByATailCall) {
  watch(planted("tail"));
  expect_cause("free", "drop_last");
}

TEST_F(Watch, EndsAStackAtAReturnAddressThatLeadsNowhere) {
  watch(planted("coroutine"));
  EXPECT_THAT(result, exits_with(0));
  expect_cause("free", "drop_cache");
}

TEST_F(Watch, NamesADeleteInAnInlinedFunction) {
  watch(planted("delete"));
  expect_cause("free", "drop_inlined");
}

TEST_F(Watch, LooksPastTheStandardLibraryForTheProgramsFunction) {
  watch(planted("vector"));
  EXPECT_THAT(result.err, ContainsRegex("free of 128 MiB +planted +planted::drop_rows"));
}

TEST_F(Watch, SeesTheSmallFreeThatShrinksTheHeap) {
  watch({planted_program(), "shrink", "256", "4"});
  expect_cause("free", "drop_nodes");
  EXPECT_LT(seen["calls"][0]["bytes"], 8192);
}

TEST_F(Watch, TimesEveryKindOfCall) {
  for (const std::string call : {"munmap", "realloc", "madvise", "mmap", "mprotect", "malloc_trim"}) {
    watch({planted_program(), call, "128"}, {"--above", "100us"});
    EXPECT_THAT(large_calls(), testing::ElementsAre(call)) << result;
  }
}

TEST_F(Watch, TimesMlockAndItsKinAndOffersNoAllocatorForThem) {
  watch(planted("mlock"));
  if (!result.out.empty()) {
    GTEST_SKIP() << "this user may not lock so much memory";
  }
  expect_cause("mlock", "pin_pool");
  EXPECT_THAT(result.err, AllOf(HasSubstr("makes this mlock itself"), Not(HasSubstr("vmcost ab"))));
  for (const std::string call : {"mlock2", "munlock", "mlockall", "munlockall"}) {
    watch({planted_program(), call, "128"}, {"--above", "100us"});
    EXPECT_THAT(large_calls(), testing::ElementsAre(call)) << result;
  }
}

class WatchUnderAllocator : public Watch {
 protected:
  void SetUp() override {
    if (sanitized) {
      GTEST_SKIP() << "a sanitized vmcost cannot check another allocator";
    }
  }
};

TEST_F(WatchUnderAllocator, CountsWhatAnAllocatorDoesInsideFreeOnlyOnce) {
  for (const std::string allocator : {"jemalloc", "mimalloc"}) {
    watch({planted_program(), "free", "128"}, {"--allocator", allocator, "--above", "500us"});
    EXPECT_THAT(large_calls(), testing::ElementsAre("free")) << result;
    EXPECT_EQ(seen["calls"][0]["allocator"], allocator);
  }
}

TEST_F(WatchUnderAllocator, TracesAnAllocatorsOwnDeleteToTheProgram) {
  watch({planted_program(), "vector", "128"}, {"--allocator", "jemalloc", "--above", "500us"});
  ASSERT_THAT(large_calls(), testing::ElementsAre("madvise")) << result;
  EXPECT_EQ(seen["calls"][0]["by_allocator"], true);
  EXPECT_THAT(seen["calls"][0]["stack"].dump(), AllOf(HasSubstr("drop_rows"), Not(HasSubstr("jemalloc"))));
}

TEST_F(WatchUnderAllocator, GivesNoBystanderForTheAllocatorsOwnThreads) {
  watch(planted("alone"), {"--allocator", "jemalloc:background_thread=true"});
  EXPECT_NE(result.out, "1\n");
  EXPECT_EQ(seen["bystanders"], 0);
}

TEST_F(WatchUnderAllocator, SaysWhyTheReleaseStoodAside) {
  watch(planted("alone"), {"--allocator", "glibc:release=deferred", "--above", "500us"});
  EXPECT_THAT(seen["calls"][0]["release_stood_aside"].get<std::string>(), HasSubstr("second thread"));
  EXPECT_THAT(result.err, HasSubstr("The release stood aside"));
  watch(planted("free"), {"--allocator", "glibc:release=deferred:release_above=1GiB", "--above", "500us"});
  EXPECT_THAT(result.err, HasSubstr("acts only from 1.00 GiB up"));
}

TEST_F(WatchUnderAllocator, LeavesADeferredReleaseToTheReleasesThread) {
  for (const auto& trial : {std::pair("glibc", "free"), std::pair("jemalloc", "free"), std::pair("mimalloc", "free")}) {
    const std::string allocator = trial.first;
    const auto cpu_time_of_free = [&](const std::string& spec) {
      watch({planted_program(), trial.second, "256"}, {"--allocator", spec, "--above", "100us"});
      EXPECT_THAT(result, exits_with(0));
      double total = 0;
      for (const json& call : seen["calls"]) {
        EXPECT_NE(call["thread"], "vmcost-purge");
        total += call["bytes"] >= planted_bytes ? call["cpu_ns"].get<double>() : 0;
      }
      return total;
    };
    // The caller either frees 65,536 pages or frees none.
    EXPECT_LT(cpu_time_of_free(allocator + ":release=deferred"), cpu_time_of_free(allocator) / 2)
        << allocator << trial.second;
  }
}

TEST_F(Watch, BlamesNothingInAnIdleProgram) {
  watch({planted_program(), "idle"});
  expect_no_cause();
  EXPECT_EQ(seen["bystanders"], 1);
  EXPECT_THAT(result.err, Not(HasSubstr("vmcost ab")));
}

TEST_F(Watch, ReportsTheStallOfARawSystemCallWithoutACause) {
  watch(planted("raw"));
  ASSERT_THAT(seen["stalls"], Not(IsEmpty()));
  EXPECT_EQ(seen["stalls"][0]["waited_for"], "lock");
  EXPECT_TRUE(seen["stalls"][0]["cause"].is_null());
  EXPECT_THAT(result.err, AllOf(HasSubstr("waited for a lock"), HasSubstr("Raw system calls")));
}

TEST_F(Watch, AddsNoThreadToAProgramThatHasOneAndStillListsItsSlowCalls) {
  watch(planted("alone"));
  EXPECT_EQ(result.out, "1\n");
  EXPECT_THAT(large_calls(), testing::ElementsAre("free", "free", "free", "free"));
  EXPECT_THAT(result.err, AllOf(HasSubstr("No second thread"), Not(HasSubstr("deferred")), HasSubstr("mmap_max=0")));
}

TEST_F(Watch, CountsNoStallOnceTheProgramIsDownToOneThreadAgain) {
  watch(planted("alone_again"));
  expect_no_cause();
  EXPECT_THAT(large_calls(), testing::SizeIs(4));
}

TEST_F(Watch, GivesModuleAndOffsetForAStrippedProgram) {
  watch(planted("free", "planted-stripped"));
  expect_cause("free", "planted-stripped+0x");
}

TEST_F(Watch, TakesNoNamesFromAFileThatWasReplaced) {
  const std::string script = R"(cp "$1" "$2" && "$2" free 128 4 && rm "$2" && cp "$3" "$2")";
  watch({"sh", "-c", script, "sh", planted_program(), scratch / "app", planted_program("planted-static")});
  expect_cause("free", "app+0x");
}

TEST_F(Watch, FollowsAScriptAndAForkedServer) {
  watch({"sh", "-c", support::shell_line({planted_program(), "daemon", "128", "2"}) + "; exit 7"});
  EXPECT_THAT(result, exits_with(7, "exited with code 7"));
  expect_cause("free", "drop_cache");
}

TEST_F(Watch, ReportsAfterACrashOrSigkillAndEndsTheSameWay) {
  for (const auto& [scenario, signal] : {std::pair("kill", SIGKILL), std::pair("abort", SIGABRT)}) {
    watch(planted(scenario));
    EXPECT_EQ(result.end, support::ProcessResult::End::signalled);
    EXPECT_EQ(result.code, signal);
    expect_cause("free", "drop_cache");
  }
}

TEST_F(Watch, SaysThatAServerWhichWasAskedToStopNeedsAScriptForTheTest) {
  watch({"sh", "-c",
         support::shell_line(planted("free")) +
             "; trap 'exit 0' TERM; kill $(cut -d' ' -f5 /proc/$$/stat); while :; do sleep 0.1; done"});
  EXPECT_THAT(result, exits_with(0, "--load"));
  EXPECT_EQ(seen["ending"], "exited with code 0 when asked to stop");
}

TEST_F(Watch, DeliversEachSignalOnceWhetherItWentToTheGroupOrToVmcost) {
  watch({planted_program(), "signals"});
  EXPECT_THAT(result, exits_with(0));
  EXPECT_EQ(result.out, "2\n");
}

TEST_F(Watch, LeavesTheProgramItsStreamsDescriptorsAndSignalSettings) {
  const std::string probe = "sh -c 'cat; ls /proc/$$/fd; exec grep -E \"^Sig(Blk|Ign)\" /proc/self/status'";
  const auto through = [&](const std::string& launcher) {
    return run(
        {.argv = {"sh", "-c", "echo input | env --ignore-signal=HUP,CHLD --block-signal=USR1 " + launcher + probe}});
  };
  const std::string alone = through("").out;
  EXPECT_THAT(alone, HasSubstr("input\n"));
  EXPECT_EQ(through(support::shell_line({program("vmcost"), "watch", "--"}) + ' ').out, alone);
}

TEST_F(Watch, KeepsResultsAndErrnoAndSurvivesClosedDescriptors) {
  watch(planted("results"));
  EXPECT_THAT(result, exits_with(0));
  EXPECT_EQ(result.out, "");
  EXPECT_THAT(large_calls(), AllOf(testing::SizeIs(8), testing::Each("free")));
}

TEST_F(Watch, LetsAProgramEndWhoseMainThreadLeftFirst) {
  watch(planted("leave"));
  EXPECT_THAT(result, exits_with(0));
  EXPECT_EQ(result.out, "flushed at exit\n");
  EXPECT_THAT(large_calls(), testing::SizeIs(4));
  EXPECT_THAT(seen["unseen"].get<Words>(), Contains(HasSubstr("no measuring thread")));
}

TEST_F(Watch, NeverReadsTheBlocksOfAProgramsOwnNew) {
  watch({planted_program("planted-own-new")});
  EXPECT_THAT(result, exits_with(0));
}

TEST_F(Watch, LeavesAPluginItsOwnDelete) {
  watch({planted_program("planted-host"), planted_program("planted-plugin.so")});
  EXPECT_THAT(result, exits_with(0));
}

TEST_F(Watch, PassesCallsToTheDebuggingMallocOfGlibc) {
  const std::string script = R"(LD_PRELOAD="$LD_PRELOAD libc_malloc_debug.so.0" MALLOC_CHECK_=3 exec "$@")";
  for (const char* scenario : {"realloc", "shrink"}) {
    watch({"sh", "-c", script, "sh", planted_program(), scenario, "8"});
    EXPECT_THAT(result, exits_with(0));
  }
  // Only the debugging `free` notices.
  watch({"sh", "-c", script, "sh", planted_program(), "overrun", "0"});
  EXPECT_EQ(result.code, SIGABRT) << result;
}

TEST_F(Watch, KeepsNoPrivilegeOrPriorityOfItsOwnAndLeavesForAChange) {
  for (const char* scenario : {"privileges", "twin", "unshare", "niced", "probe"}) {
    watch({planted_program("planted-guarded"), scenario});
    EXPECT_EQ(result.out, "done\n") << scenario << result;
    EXPECT_EQ(seen["bystanders"], 1) << scenario;
    EXPECT_THAT(seen["unseen"], IsEmpty()) << scenario;
  }
}

TEST_F(Watch, StandsAsideInASandboxAndSaysSo) {
  for (const char* scenario : {"sandbox", "launcher"}) {
    watch({planted_program("planted-guarded"), scenario}, {"--above", "100us"});
    EXPECT_EQ(result.out, "done\n") << scenario << result;
    EXPECT_THAT(seen["unseen"].get<Words>(), Contains(HasSubstr("sandbox"))) << scenario;
  }
}

TEST_F(Watch, SaysThatAStaticProgramCannotBeSeen) {
  watch({planted_program("planted-static"), "free", "8"});
  EXPECT_THAT(result, exits_with(0, "Nothing could be seen"));
  EXPECT_THAT(seen["unseen"].get<Words>(), Contains(HasSubstr("statically linked")));
}

TEST_F(Watch, NamesAStaticProgramThatAScriptStarts) {
  watch({"sh", "-c", support::shell_line({planted_program("planted-static"), "idle", "0", "3"}) + "; true"});
  EXPECT_THAT(seen["unseen"].get<Words>(), testing::ElementsAre(HasSubstr("planted-static ran unwatched")));
}

TEST_F(Watch, SaysThatProcessesWereLeftRunning) {
  watch({"sh", "-c", "sleep 60 &"});
  EXPECT_THAT(seen["unseen"].get<Words>(), Contains(HasSubstr("left processes running")));
}

TEST_F(Watch, RefusesBadInputBeforeTheCommandRuns) {
  const std::string script = scratch.write("job.sh", "echo ran");
  EXPECT_THAT(run_vmcost({"watch", "--", "no-such-program"}), exits_with(2, "no-such-program"));
  EXPECT_THAT(run_vmcost({"watch", "--above", "0", "--", "true"}), exits_with(2, "at least 100us"));
  const auto overwriting = run_vmcost({"watch", "--json", script, "--", "sh", script});
  EXPECT_THAT(overwriting, exits_with(2, "--json"));
  EXPECT_EQ(overwriting.out, "");
  EXPECT_EQ(scratch.read("job.sh"), "echo ran");
  EXPECT_THAT(
      run({.argv = {"sh", "-c", R"("$0" watch --json /dev/stdout -- echo ran >>"$1")", program("vmcost"), script}}),
      exits_with(2, "would be lost"));
  EXPECT_EQ(scratch.read("job.sh"), "echo ran");
}

TEST(WatchLibrary, ExportsOnlyWhatItInterposesAndNeedsOnlyTheCLibrary) {
  const std::string library = VMCOST_BUILD_DIR "/lib/vmcost-watch.so";
  EXPECT_EQ(
      run({.argv = {"sh", "-c", "nm -Dj --defined-only \"$0\" | xargs", library}, .environment = {{"LC_ALL", "C"}}})
          .out,
      "capset fork free madvise malloc_trim mlock mlock2 mlockall mmap mmap64 mprotect mremap munlock munlockall "
      "munmap prctl pthread_create realloc setns syscall thrd_create unshare\n");
  EXPECT_THAT(run({.argv = {"readelf", "-d", library}}).out,
              AllOf(HasSubstr("libc.so"), Not(ContainsRegex("libstdc|libgcc"))));
}

}  // namespace
}  // namespace vmcost::test
