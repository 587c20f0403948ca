#include "support/process.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>

#include <gmock/gmock.h>

#include "kit/processes.hpp"
#include "kit/refusal.hpp"
#include "kit/scratch_dir.hpp"
#include "support/interrupt.hpp"

namespace vmcost::support {
namespace {

using namespace std::chrono_literals;
using End = ProcessResult::End;
using test::eventually;
using test::is_running;
using testing::HasSubstr;

ProcessResult shell(const std::string& script) { return run_process({.argv = {"sh", "-c", script}}, 60s); }

/// A shell that starts a sleeper, writes the sleeper's id to the file `pid`, and waits.
ProcessSpec family_in(const test::ScratchDir& folder) {
  return {.argv = {"sh", "-c", "sleep 600 & echo $! >new; mv new pid; wait"}, .directory = folder.path()};
}

pid_t grandchild_in(const test::ScratchDir& folder) {
  EXPECT_TRUE(eventually([&] { return exists(folder / "pid"); }));
  return std::stoi(folder.read("pid"));
}

TEST(Process, CapturesBothStreamsAndTheExitCode) {
  const ProcessResult result = shell("echo out; echo err >&2; exit 7");
  EXPECT_EQ(result.out, "out\n");
  EXPECT_EQ(result.err, "err\n");
  EXPECT_EQ(result.ending(), "exited with code 7");
}

TEST(Process, OutputLargerThanAPipeDoesNotBlock) {
  const ProcessResult result = shell("head -c 1000000 /dev/zero >&2; head -c 2000000 /dev/zero");
  EXPECT_EQ(result.out.size(), 2'000'000U);
  EXPECT_EQ(result.err.size(), 1'000'000U);
}

TEST(Process, NamesTheSignalThatKilledIt) { EXPECT_THAT(shell("kill -KILL $$").ending(), HasSubstr("signal 9")); }

TEST(Process, SetsRemovesAndKeepsVariables) {
  setenv("VMCOST_KEPT", "kept", 1);
  setenv("VMCOST_GONE", "here", 1);
  const ProcessSpec spec{.argv = {"sh", "-c", "echo $VMCOST_KEPT ${VMCOST_GONE-gone} $VMCOST_NEW"},
                         .environment = {{"VMCOST_GONE", std::nullopt}, {"VMCOST_NEW", "a=b"}}};
  EXPECT_EQ(run_process(spec, 60s).out, "kept gone a=b\n");
}

TEST(Process, AMissingProgramIsAnErrorThatNamesIt) {
  EXPECT_THAT([] { run_process({.argv = {"/no/such program"}}, 60s); },
              testing::ThrowsMessage<std::system_error>(HasSubstr("/no/such program: No such file")));
}

TEST(Process, TimesOut) { EXPECT_EQ(run_process({.argv = {"sleep", "600"}}, 20ms).end, End::timed_out); }

TEST(Process, EndsWithItsProgramThoughAGrandchildHoldsThePipes) {
  const ProcessResult result = shell("sleep 600 & echo $!");
  ASSERT_TRUE(result.succeeded());
  EXPECT_TRUE(eventually([&] { return !is_running(std::stoi(result.out)); }));
}

TEST(Process, DestructionKillsTheWholeGroup) {
  const test::ScratchDir folder;
  std::optional<Process> process(std::in_place, family_in(folder));
  const pid_t grandchild = grandchild_in(folder);
  ASSERT_TRUE(is_running(grandchild));
  process.reset();
  EXPECT_TRUE(eventually([&] { return !is_running(grandchild); }));
}

TEST(Process, TheWholeGroupDiesWithAParentThatIsKilled) {
  const test::ScratchDir folder;
  const pid_t parent = fork();
  if (parent == 0) {
    run_process(family_in(folder), 60s);
    _exit(0);
  }
  const pid_t grandchild = grandchild_in(folder);
  kill(parent, SIGKILL);
  waitpid(parent, nullptr, 0);
  EXPECT_TRUE(eventually([&] { return !is_running(grandchild); }));
}

TEST(Process, WorksUnderAParentWithClosedInputAndIgnoredSignals) {
  test::in_child([] {
    close(STDIN_FILENO);
    std::signal(SIGCHLD, SIG_IGN);
    std::signal(SIGTERM, SIG_IGN);
    EXPECT_TRUE(shell("cat; exit 5").exited_with(5));
    EXPECT_EQ(shell("kill -TERM $$").end, End::signalled);
  });
}

TEST(Process, EndsADaemonThatLeftItsGroup) {
  const ProcessResult result = shell("setsid sh -c 'sleep 600 & echo $!' & wait");
  ASSERT_TRUE(result.succeeded());
  EXPECT_FALSE(is_running(std::stoi(result.out)));
}

TEST(Process, ListsItsDescendants) {
  const test::ScratchDir folder;
  const Process process(family_in(folder));
  const pid_t grandchild = grandchild_in(folder);
  EXPECT_THAT(process.descendants(), testing::IsSupersetOf({process.pid(), grandchild}));
}

TEST(Process, AProgramThatWaitsForTheTerminalIsEndedAndToldSo) {
  test::in_child([] {
    const detail::File master(posix_openpt(O_RDWR));
    ASSERT_TRUE(master && unlockpt(master.descriptor()) == 0 && setsid() > 0);
    std::signal(SIGHUP, SIG_IGN);
    const detail::File terminal(open(ptsname(master.descriptor()), O_RDWR));
    EXPECT_THAT(shell("cat /dev/tty; true").ending(), HasSubstr("waited for the terminal"));
  });
}

TEST(DeferredInterruptDeathTest, EndsTheWaitAndOnlyThenTheProgram) {
  const auto interrupted_work = [] {
    const DeferredInterrupt deferred;
    if (shell("kill -INT " + std::to_string(getpid()) + "; sleep 600").end == End::interrupted) {
      std::fputs("saved", stderr);
    }
  };
  EXPECT_EXIT(interrupted_work(), testing::KilledBySignal(SIGINT), "saved");
}

TEST(ShellLine, AShellReadsBackTheSameWords) {
  const std::string line = shell_line({"printf", "[%s]", "a b", "it's", "", "$HOME;`id`", "--case=a/b:1"});
  EXPECT_EQ(shell(line).out, "[a b][it's][][$HOME;`id`][--case=a/b:1]");
  EXPECT_THAT(line, testing::EndsWith(" --case=a/b:1"));
}

}  // namespace
}  // namespace vmcost::support
