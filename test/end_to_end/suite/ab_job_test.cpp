// `vmcost ab` with figures, commands as sides, and servers. The servers here take their requests through files.
#include <csignal>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "end_to_end/kit/programs.hpp"
#include "kit/processes.hpp"
#include "kit/scratch_dir.hpp"
#include "support/text.hpp"

namespace vmcost::test {
namespace {

class AbJob : public testing::Test {
 protected:
  using Words = std::vector<std::string>;
  static constexpr double mib = 1 << 20;

  void SetUp() override {
    if (sanitized) {
      GTEST_SKIP() << "the sanitizer owns malloc";
    }
  }

  /// It runs in the scratch folder, where $JOB is the plain command.
  support::ProcessSpec spec(Words arguments) const {
    arguments.insert(arguments.begin(), {program("vmcost"), "ab", "--json", "ab.json", "--confidence", "50%"});
    return {arguments, {{"JOB", VMCOST_BUILD_DIR "/test/bin/foreign-command"}}, scratch.path()};
  }

  support::ProcessResult ab(const Words& arguments) const { return run(spec(arguments)); }

  /// The script serves on both sides, and is ready once it has made the file `up`.
  static Words serving(const std::string& script, const std::string& load, Words more = {}) {
    more.insert(more.end(), {"--allocator", "glibc,jemalloc", "--threshold", "1e9%", "--ready", "rm up", "--load", load,
                             "--", "sh", "-c", "echo $$ >>servers; " + script});
    return more;
  }

  nlohmann::json row(const std::string& metric) const {
    const nlohmann::json rows = read_json(scratch / "ab.json").at("comparisons");
    const auto found =
        std::ranges::find_if(rows, [&](const nlohmann::json& each) { return each.at("metric") == metric; });
    return found == rows.end() ? nlohmann::json() : *found;
  }

  nlohmann::json ranking() const { return read_json(scratch / "ab.json").at("rankings").at(0); }
  double best(const std::string& metric) const { return ranking().at("standings").at(0).at("figures").at(metric); }

  Words lines(const std::string& file) const {
    Words all = support::split(scratch.read(file), '\n');
    all.pop_back();
    return all;
  }

  void expect_no_server() const {
    EXPECT_FALSE(lines("servers").empty());
    for (const std::string& id : lines("servers")) {
      EXPECT_TRUE(eventually([&] { return !is_running(std::stoi(id)); })) << id;
    }
  }

  ScratchDir scratch;
};

TEST_F(AbJob, CommandsAreJudgedAndRankedByTheirFiguresAlone) {
  const auto result = ab({"--command", "echo rate 9; echo rate 100 >&2; echo p99 950.00us", "--name", "old",
                          "--command", "echo rate 600; echo p99 1.90ms", "--name", "new", "--figure",
                          R"(rate:higher=^rate (\d+)$)", "--figure", R"(p99:lower=p99 (\S+))"});
  ASSERT_THAT(result, exits_with(0));
  EXPECT_EQ(row("rate").at("verdict"), "better");
  EXPECT_EQ(row("p99").at("verdict"), "worse");
  EXPECT_TRUE(row("real_time").is_null());
  EXPECT_EQ(ranking().at("standings").at(0).at("label"), "new");
  EXPECT_EQ(best("rate"), 600);
  EXPECT_THAT(result.out,
              testing::AllOf(testing::HasSubstr("1.90 ms"), testing::Not(testing::HasSubstr("vmcost exec"))));
}

TEST_F(AbJob, ARunWithoutItsFigureIsAnErrorThatShowsItsOutput) {
  EXPECT_THAT(ab({"--command", "echo rate 5", "--command", "echo no route", "--figure", R"(rate:higher=rate (\d+))"}),
              exits_with(3, "gave no match for the figure 'rate'; its last output was: no route"));
}

TEST_F(AbJob, MemoryDoesNotGrowWithTheOutput) {
  // The second side prints the peak of vmcost, which is its supervisor's parent, and fails.
  const auto result = ab({"--command", "echo rate 5; head -c 150M /dev/zero", "--command",
                          "grep VmHWM /proc/$(cut -d' ' -f4 /proc/$PPID/stat)/status >peak; false", "--figure",
                          R"(rate:higher=rate (\d+))", "--budget", "1h"});
  EXPECT_THAT(result, exits_with(3, "exited with code 1"));
  EXPECT_LT(1024 * std::stod(scratch.read("peak").substr(6)), 64 * mib);
}

TEST_F(AbJob, TheMeanOfMemoryShowsWhatIsKept) {
  ASSERT_THAT(ab({"--command", "$JOB touch 32 sleep 150", "--command", "$JOB touch 32; $JOB sleep 150", "--threshold",
                  "20%", "--metric", "mean_rss_bytes,peak_rss_bytes"}),
              exits_with(0));
  EXPECT_EQ(row("peak_rss_bytes").at("verdict"), "same");
  EXPECT_EQ(row("mean_rss_bytes").at("verdict"), "better");
}

TEST_F(AbJob, OnlyTheServerHasTheAllocatorAndItsSharedPagesCountOnce) {
  const std::string server = "trap 'echo >>stops; exit 1' TERM; $JOB touch 32 forks 3 create up sleep 999000 & wait";
  ASSERT_THAT(ab(serving(server, "echo \"[$LD_PRELOAD]\" >>loads; $JOB touch 64")), exits_with(0));
  EXPECT_THAT(lines("loads"), testing::Each("[]"));
  EXPECT_EQ(lines("stops").size(), lines("servers").size());
  EXPECT_NEAR(best("end_rss_bytes"), 40 * mib, 8 * mib);
  EXPECT_NEAR(best("peak_rss_bytes"), 40 * mib, 8 * mib);
  expect_no_server();
}

TEST_F(AbJob, AServerMayBeADaemonOrIgnoreSigterm) {
  EXPECT_THAT(ab(serving("$JOB daemon servers; : >up", "kill -0 $(tail -n 1 servers)")), exits_with(0));
  EXPECT_THAT(ab(serving("trap '' TERM; exec $JOB create up sleep 999000", "true")), exits_with(0));
  expect_no_server();
}

TEST_F(AbJob, AServerOrALoadThatFailsIsNamed) {
  const std::string sound = "exec $JOB create up sleep 999000";
  EXPECT_THAT(ab(serving("echo port in use; exit 4", "true")),
              exits_with(3, "the server exited with code 4 before it was ready; its last output was: port in use"));
  EXPECT_THAT(ab(serving(sound, "kill -SEGV $(tail -n 1 servers); sleep 600")),
              exits_with(3, "the server was killed by signal 11 (Segmentation fault) under its load"));
  EXPECT_THAT(ab(serving(sound, "exit 5")), exits_with(3, "the load exited with code 5"));
  EXPECT_THAT(ab(serving("trap : TERM; while :; do sleep 1; done", "true", {"--timeout", "300ms"})),
              exits_with(3, "the server was not ready after 300ms"));
  expect_no_server();
}

TEST_F(AbJob, AServerAndItsLoadEndWithAb) {
  for (const int signal : {SIGINT, SIGKILL}) {
    scratch.write("servers", "");
    support::Process process(spec(serving("exec $JOB create up sleep 999000", "echo $$ >>servers; exec sleep 600")));
    ASSERT_TRUE(eventually([&] { return lines("servers").size() == 2; }));
    kill(process.pid(), signal);
    EXPECT_EQ(process.wait().code, signal);
    expect_no_server();
  }
}

TEST_F(AbJob, OptionsThatAreReplacedOnTheWayAreRefused) {
  const auto swept = [&](const std::string& sweep, const std::string& command) {
    return ab({"--sweep", sweep, "--threshold", "1e9%", "--command", command});
  };
  EXPECT_THAT(swept("jemalloc:narenas=1,2", "MALLOC_CONF=retain:false $JOB"),
              exits_with(2, "set MALLOC_CONF=retain:false"));
  EXPECT_THAT(swept("glibc:arena_max=1,2", "env -u GLIBC_TUNABLES $JOB"), exits_with(2, "removed GLIBC_TUNABLES"));
  EXPECT_THAT(swept("mimalloc:verbose=0,1", "MIMALLOC_VERBOSE=2 $JOB"), exits_with(2, "set MIMALLOC_VERBOSE=2"));
  EXPECT_THAT(swept("jemalloc:narenas=1,2", "env -i $JOB touch 32 sleep 300"), exits_with(2, "cleared LD_PRELOAD"));
  const auto added = swept("jemalloc:narenas=1,2", "MALLOC_CONF=$MALLOC_CONF,retain:false exec $JOB");
  EXPECT_THAT(added, exits_with(0));
  EXPECT_THAT(added.out, testing::HasSubstr("narenas=2:retain=false"));
}

TEST_F(AbJob, WhatIsNoBenchmarkProgramIsToldSo) {
  const auto as_binary = [&](const std::string& path) {
    return ab({"--allocator", "glibc,jemalloc", "--binary", path, "--timeout", "500ms"});
  };
  EXPECT_THAT(as_binary("/usr/bin/tty"),
              exits_with(2, "that library is not in it. Give any other program with --command"));
  for (const char* body : {"echo done in $$ ms", "exec sleep 600", "exit 1"}) {
    permissions(scratch.write("job", fmt::format("#!/bin/sh\n{}\n", body)), std::filesystem::perms::owner_all);
    EXPECT_THAT(as_binary("job"), exits_with(2, "is no Google Benchmark program")) << body;
  }
}

TEST_F(AbJob, ABenchmarkThatStartsChildrenIsNotTakenForAStaticOne) {
  const std::string script = R"sh(#!/bin/sh
for word; do case $word in
  '--benchmark_filter=^$') echo Failed to match any benchmarks >&2; exit;;
  --benchmark_out=*) $JOB compute 2; printf '{"context": {"executable": "%s"}, "benchmarks": [{"name": "a",
    "real_time": 1, "iterations": %s}]}' "$0" "$(cat count)" >"${word#*=}";;
esac; done; echo a)sh";
  permissions(scratch.write("bench", script), std::filesystem::perms::owner_all);
  scratch.write("count", "1000");
  EXPECT_THAT(ab({"--allocator", "glibc,jemalloc", "--binary", "bench"}), exits_with(0));
  scratch.write("count", "167,523");
  EXPECT_THAT(ab({"--allocator", "glibc,jemalloc", "--binary", "bench"}), exits_with(3, "locale"));
}

TEST_F(AbJob, BadUsageIsFoundBeforeAnythingRuns) {
  const auto with = [&](Words more) {
    more.insert(more.begin(), {"--command", ": >ran", "--command", ": >ran"});
    return ab(more);
  };
  EXPECT_THAT(with({"--name", "one"}), exits_with(2, "one --name for each"));
  EXPECT_THAT(with({"--allocator", "glibc,jemalloc"}), exits_with(2, "vary only one"));
  EXPECT_THAT(with({"--ready", "true"}), exits_with(2, "needs a --load"));
  EXPECT_THAT(with({"--load", " "}), exits_with(2, "empty"));
  EXPECT_THAT(with({"--metric", "end_rss_bytes"}), exits_with(2, "needs --load"));
  EXPECT_THAT(with({"--", "true"}), exits_with(2, "whole side"));
  EXPECT_THAT(ab({"--allocator", "glibc,jemalloc", "--figure", "x:lower=(.)"}), exits_with(2, "need a command"));
  scratch.write("ab.json", "input");
  EXPECT_THAT(with({"--load", "cat <ab.json"}), exits_with(2, "ab.json"));
  EXPECT_FALSE(exists(scratch / "ran"));
}

}  // namespace
}  // namespace vmcost::test
