// `vmcost ab -- COMMAND`, and sweeps.
#include <csignal>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "end_to_end/kit/programs.hpp"
#include "kit/processes.hpp"
#include "kit/scratch_dir.hpp"
#include "support/text.hpp"
#include "vmcost/os/pages.hpp"

namespace vmcost::test {
namespace {

using namespace std::chrono_literals;
using support::ProcessResult;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using Words = std::vector<std::string>;

constexpr const char* plain = VMCOST_BUILD_DIR "/test/bin/foreign-command";
constexpr double mebibyte = 1 << 20;

class AbCommand : public testing::Test {
 protected:
  void SetUp() override {
    if (sanitized) {
      GTEST_SKIP() << "the sanitizer owns malloc";
    }
  }

  /// Nothing lies beyond this threshold, so the first look settles every metric, however busy the machine.
  static Words lenient() { return {"--allocator", "glibc,glibc", "--confidence", "50%", "--threshold", "1e9%"}; }

  Words line(const Words& options, const Words& command) const {
    Words argv{program("vmcost"), "ab", "--json", scratch / "ab.json"};
    argv.insert(argv.end(), options.begin(), options.end());
    argv.emplace_back("--");
    argv.insert(argv.end(), command.begin(), command.end());
    return argv;
  }

  ProcessResult ab(const Words& options, const Words& command) const { return run({.argv = line(options, command)}); }

  nlohmann::json file() const { return read_json(scratch / "ab.json"); }

  double baseline(const std::string& metric) const {
    return file().at("rankings").at(0).at("standings").at(0).at("figures").at(metric);
  }

  std::vector<std::pair<std::string, int>> places() const {
    std::vector<std::pair<std::string, int>> found;
    const nlohmann::json standings = file().at("rankings").at(0).at("standings");
    for (const nlohmann::json& side : standings) {
      found.emplace_back(side.at("allocator"), side.at("place"));
    }
    return found;
  }

  void expect_no_daemon() const {
    Words ids = support::split(scratch.read("daemons"), '\n');
    std::erase(ids, "");
    EXPECT_FALSE(ids.empty());
    for (const std::string& id : ids) {
      EXPECT_TRUE(eventually([&] { return !is_running(std::stoi(id)); })) << id;
    }
  }

  ScratchDir scratch;
};

TEST_F(AbCommand, JudgesFiveMetricsWithoutTheSupervisorsShare) {
  ASSERT_THAT(ab(lenient(), {plain}), exits_with(0, "Warming up"));
  Words metrics;
  const nlohmann::json rows = file().at("comparisons");
  for (const nlohmann::json& row : rows) {
    metrics.push_back(row.at("metric"));
  }
  EXPECT_THAT(metrics, ElementsAre("real_time", "user_ns", "system_ns", "peak_rss_bytes", "faults"));

  // The kernel's own figure for the program after its exec, which owes nothing to whoever started it.
  ASSERT_THAT(ab(lenient(), {"sh", "-c", "exec grep VmHWM /proc/self/status >\"$0\"", scratch / "peak"}),
              exits_with(0));
  EXPECT_LT(baseline("peak_rss_bytes"), (1024 * std::stod(scratch.read("peak").substr(6))) + mebibyte);
}

TEST_F(AbCommand, CountsChildrenEvenIfNobodyWaitsForThem) {
  // The subshell ends at once and leaves an orphan, and `cat` ends only with that orphan.
  ASSERT_THAT(ab(lenient(), {"sh", "-c", "(\"$0\" touch 24 compute 20 &) | cat", plain}), exits_with(0));
  EXPECT_NEAR(baseline("peak_rss_bytes"), 26 * mebibyte, 3 * mebibyte);
  EXPECT_GE(baseline("faults"), 24 * mebibyte / static_cast<double>(page_size()));
  EXPECT_GE(baseline("user_ns") + baseline("system_ns"), 20e6);
  EXPECT_GE(baseline("real_time"), 20e6);
}

TEST_F(AbCommand, TheWordsReachTheCommandUntouchedAndEachSideIsWarmedUp) {
  ASSERT_THAT(ab(lenient(), {"sh", "-c", R"(printf '%s|' "$@" >>"$0"; echo >>"$0")", scratch / "log", "--help", "",
                             "--", "a  $b"}),
              exits_with(0));
  Words lines = support::split(scratch.read("log"), '\n');
  lines.pop_back();
  EXPECT_THAT(lines, testing::Each("--help||--|a  $b|"));
  EXPECT_EQ(lines.size(), 2 * (1 + file().at("comparisons").at(0).at("baseline_samples").get<std::size_t>()));
}

TEST_F(AbCommand, AFailureIsAnErrorWithItsStatusAndLastOutput) {
  EXPECT_THAT(ab(lenient(), {"sh", "-c", "echo loading; echo no disk >&2; exit 7"}),
              exits_with(3, "exited with code 7; its last output was: loading | no disk"));
  EXPECT_EQ(file().at("comparisons").at(0).at("verdict"), "error");
  EXPECT_THAT(ab(lenient(), {"sh", "-c", "kill -SEGV 0"}), exits_with(3, "killed by signal 11"));
}

TEST_F(AbCommand, ASideThatFailsLateIsNeverAFastResult) {
  const std::string script = R"(case $LD_PRELOAD in *jemalloc*) echo >>"$0"; [ $(wc -l <"$0") -lt 5 ];; esac)";
  EXPECT_THAT(ab({"--allocator", "glibc,jemalloc"}, {"sh", "-c", script, scratch / "count"}),
              exits_with(3, "exited with code 1"));
  const nlohmann::json rows = file().at("comparisons");
  for (const nlohmann::json& row : rows) {
    EXPECT_EQ(row.at("verdict"), "error");
  }
  EXPECT_FALSE(file().contains("rankings"));
}

TEST_F(AbCommand, LeavesNothingRunningAfterAnEndOrATimeout) {
  EXPECT_THAT(ab(lenient(), {plain, "daemon", scratch / "daemons"}), exits_with(0));
  expect_no_daemon();
  scratch.write("daemons", "");
  EXPECT_THAT(
      ab({"--allocator", "glibc,glibc", "--timeout", "2s"}, {plain, "daemon", scratch / "daemons", "sleep", "999000"}),
      exits_with(3, "timed out"));
  expect_no_daemon();
}

TEST_F(AbCommand, LeavesNothingRunningAfterASignal) {
  for (const int signal : {SIGINT, SIGKILL}) {
    scratch.write("daemons", "");
    support::Process process({.argv = line(lenient(), {plain, "daemon", scratch / "daemons", "sleep", "999000"})});
    ASSERT_TRUE(eventually([&] { return scratch.read("daemons").ends_with('\n'); }));
    kill(process.pid(), signal);
    EXPECT_EQ(process.wait(120s).code, signal);
    expect_no_daemon();
  }
}

TEST_F(AbCommand, OneRunOfASlowCommandShowsTheBudgetThatItNeeds) {
  EXPECT_THAT(
      ab({"--allocator", "glibc,glibc", "--budget", "1s"}, {"sh", "-c", "echo >>\"$0\"; sleep 0.3", scratch / "runs"}),
      exits_with(2, "Give --budget"));
  EXPECT_EQ(scratch.read("runs"), "\n");
}

TEST_F(AbCommand, BadUsageIsFoundBeforeTheCommandRuns) {
  const Words command{"touch", scratch / "ran"};
  EXPECT_THAT(ab({"--allocator", "glibc"}, command), exits_with(2, "two sides"));
  EXPECT_THAT(ab({"--allocator", "glibc,jemalloc", "--filter", "x"}, command), exits_with(2, "for benchmarks"));
  EXPECT_THAT(ab({"--allocator", "glibc,jemalloc", "--metric", "user_time"}, command), exits_with(2, "user_ns"));
  EXPECT_THAT(ab({"--sweep", "jemalloc:dirty_decay_ms=0,soon"}, command), exits_with(2, "soon"));
  EXPECT_FALSE(exists(scratch / "ran"));
  EXPECT_THAT(ab(lenient(), {"no-such-program"}), exits_with(2, "cannot run"));
  EXPECT_THAT(ab(lenient(), {"ls -l"}), exits_with(2, "leave out the quotes"));
  scratch.write("ab.json", "input");
  EXPECT_THAT(ab(lenient(), {"cat", scratch / "ab.json"}), exits_with(2, "ab.json"));
  EXPECT_EQ(scratch.read("ab.json"), "input");
}

TEST_F(AbCommand, AnAllocatorThatCannotTakeEffectIsRefused) {
  const Words both{"--allocator", "glibc,jemalloc"};
  EXPECT_THAT(ab(both, {VMCOST_BUILD_DIR "/test/bin/foreign-static"}), exits_with(2, "cannot take effect"));
  EXPECT_THAT(ab(both, {"sh", "-c", R"(LD_PRELOAD="libmimalloc.so $LD_PRELOAD" "$0")", plain}),
              exits_with(2, "malloc belongs to"));
}

TEST_F(AbCommand, NamesTheProgramsInWhichTheAllocatorTookEffect) {
  const ProcessResult result = ab(lenient(), {"sh", "-c", "\"$0\"; true", plain});
  EXPECT_THAT(result.out, testing::ContainsRegex("in[ \n]+foreign-command[ \n]+and[ \n]+sh")) << result;
}

TEST_F(AbCommand, MeasuresTheStallOnRequest) {
  Words options = lenient();
  options.insert(options.end(), {"--metric", "stall_max_ns"});
  EXPECT_THAT(ab(options, {plain}), exits_with(3, "no second thread"));
  ASSERT_THAT(ab(options, {plain, "thread", "1", "sleep", "300"}), exits_with(0));
  EXPECT_EQ(file().at("comparisons").at(0).at("metric"), "stall_max_ns");
  EXPECT_GT(baseline("stall_max_ns"), 0);
}

TEST_F(AbCommand, ASweepIsRankedAndATieRecommendsNothing) {
  const std::string script = R"(case $GLIBC_TUNABLES in *arena_max=1*) n=24;; *) n=8;; esac; exec "$0" touch $n)";
  const ProcessResult result =
      ab({"--sweep", "glibc:arena_max=1,2,3", "--metric", "peak_rss_bytes", "--threshold", "30%"},
         {"sh", "-c", script, plain});
  ASSERT_THAT(result, exits_with(0));
  EXPECT_THAT(places(), testing::UnorderedElementsAre(Pair("glibc:arena_max=2", 1), Pair("glibc:arena_max=3", 1),
                                                      Pair("glibc:arena_max=1", 3)));
  EXPECT_THAT(result.out, HasSubstr("1 (tie)"));
  EXPECT_THAT(result.out, testing::Not(HasSubstr("vmcost exec")));
}

TEST_F(AbCommand, WithABinaryTheWordsAreThatProgramsArguments) {
  const std::string foreign = VMCOST_BUILD_DIR "/test/bin/foreign-";
  ASSERT_THAT(ab({"--binary", foreign + "1x", "--binary", foreign + "2x", "--filter", "extra"}, {"--with-extra"}),
              exits_with(0));
  EXPECT_THAT(file().at("comparisons").at(0).at("name").get<std::string>(), testing::StartsWith("extra"));
  EXPECT_EQ(file().at("comparisons").at(0).at("verdict"), "worse");
}

}  // namespace
}  // namespace vmcost::test
