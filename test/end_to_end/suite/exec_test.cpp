#include <csignal>

#include <nlohmann/json.hpp>

#include "end_to_end/kit/programs.hpp"
#include "kit/scratch_dir.hpp"

namespace vmcost::test {
namespace {

namespace fs = std::filesystem;
using support::ProcessResult;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class Exec : public testing::Test {
 protected:
  void SetUp() override {
    if (sanitized) {
      GTEST_SKIP() << "a sanitizer owns malloc";
    }
  }

  static ProcessResult exec(const std::string& spec, Words command, support::EnvironmentChanges environment = {}) {
    command.insert(command.begin(), {"exec", "--allocator", spec, "--"});
    return run_vmcost(std::move(command), std::move(environment));
  }

  /// What a program that is told nothing finds itself running on, as a grandchild of the command.
  static std::string found_under(const std::string& spec, support::EnvironmentChanges environment = {}) {
    const ProcessResult result =
        exec(spec, {"sh", "-c", R"("$0" --describe; exit)", program("vmcost-release")}, std::move(environment));
    EXPECT_THAT(result, exits_with(0));
    return nlohmann::json::parse(result.out).at("context").at("allocator_spec");
  }

  static fs::path foreign(std::string_view name) { return fs::path(VMCOST_BUILD_DIR) / "test/bin" / name; }

  ScratchDir dir;
};

TEST_F(Exec, TheCommandAndItsChildrenRunUnderTheSpec) {
  for (const char* spec : {"glibc", "glibc:arena_max=1", "jemalloc:retain=false", "mimalloc", "tcmalloc"}) {
    EXPECT_EQ(found_under(spec), spec);
  }
}

TEST_F(Exec, ItBecomesTheCommand) {
  const ProcessResult result = run({.argv = {"sh", "-c", R"(echo $$; exec "$@")", "-", program("vmcost"), "exec",
                                             "--allocator=jemalloc", "--", "sh", "-c", "echo $$ >&2; exit 42"}});
  EXPECT_THAT(result, exits_with(42));
  EXPECT_THAT(result.err, testing::EndsWith('\n' + result.out));
  const ProcessResult killed = exec("jemalloc", {"sh", "-c", "kill -TERM $$"});
  EXPECT_EQ(killed.end, ProcessResult::End::signalled);
  EXPECT_EQ(killed.code, SIGTERM);
}

TEST_F(Exec, ArgumentsAndInputReachTheCommandUntouched) {
  EXPECT_EQ(exec("jemalloc", {"printf", "[%s]", "--help", "", "--", "a b", "--allocator", "$HOME"}).out,
            "[--help][][--][a b][--allocator][$HOME]");
  EXPECT_EQ(
      run({.argv = {"sh", "-c", R"(echo in | "$0" exec --allocator jemalloc:retain=false -- cat)", program("vmcost")}})
          .out,
      "in\n");
}

TEST_F(Exec, TheCommandInheritsTheSignalsAndDescriptorsThatVmcostWasGiven) {
  for (const std::string ignored : {"--ignore-signal=HUP", "--ignore-signal=PIPE,CHLD"}) {
    for (const Words& look : {Words{"grep", "^Sig[BI]", "/proc/self/status"}, Words{"ls", "/proc/self/fd"}}) {
      Words plain{"env", ignored, "--block-signal=USR1"};
      Words wrapped = plain;
      wrapped.insert(wrapped.end(), {program("vmcost"), "exec", "--allocator=jemalloc:retain=false", "--"});
      plain.insert(plain.end(), look.begin(), look.end());
      wrapped.insert(wrapped.end(), look.begin(), look.end());
      const ProcessResult result = run({.argv = wrapped});
      EXPECT_THAT(result, exits_with(0));
      EXPECT_EQ(result.out, run({.argv = plain}).out);
    }
  }
}

TEST_F(Exec, TheUsersPreloadsStayAndWhatTheSpecDisplacesIsNamed) {
  const ProcessResult kept = exec("mimalloc", {"cat", "/proc/self/maps"}, {{"LD_PRELOAD", "libresolv.so.2"}});
  EXPECT_THAT(kept.out, testing::AllOf(HasSubstr("libresolv"), HasSubstr("libmimalloc")));
  EXPECT_EQ(kept.err, "");

  const support::EnvironmentChanges inherited{{"LD_PRELOAD", "libjemalloc.so.2"}, {"MALLOC_ARENA_MAX", "2"}};
  EXPECT_EQ(found_under("glibc", inherited), "glibc");
  EXPECT_THAT(exec("glibc", {"true"}, inherited), exits_with(0, "libjemalloc.so.2, arena_max=2"));
}

TEST_F(Exec, WhatCannotTakeEffectIsRefusedAndNeverStarted) {
  const auto expect_refusal = [&](const std::string& spec, const fs::path& command, const std::string& reason) {
    EXPECT_THAT(exec(spec, {command, dir / "started"}), exits_with(2, reason));
    EXPECT_FALSE(fs::exists(dir / "started"));
  };
  fs::copy_file("/bin/mkdir", dir / "mkdir");
  fs::permissions(dir / "mkdir", fs::perms::set_uid, fs::perm_options::add);
  expect_refusal("jemalloc", dir / "mkdir", "is set-user-ID");
  expect_refusal("jemalloc", foreign("foreign-static"), "is statically linked");
  expect_refusal("jemalloc", foreign("own-malloc"), "has a malloc of its own");
  expect_refusal("glibc", foreign("linked-malloc"), "is linked with another allocator");
  expect_refusal("jemalloc", "no-such-program", "PATH");
  expect_refusal("jemalloc:no_such_option=1", "mkdir", "no_such_option");
  expect_refusal("glibc,jemalloc", "mkdir", "one allocator");
  EXPECT_THAT(run_vmcost({"exec", "--allocator", "glibc"}), exits_with(2, "COMMAND"));
  EXPECT_THAT(run_vmcost({"exec", "--", "true"}), exits_with(2, "--allocator"));
}

TEST_F(Exec, SaysWhatItCouldNotCheckBehindAScript) {
  fs::permissions(dir.write("start", "#!/bin/sh\nexec true\n"), fs::perms::owner_all);
  EXPECT_THAT(exec("jemalloc", {dir / "start"}), exits_with(0, "checked only as far as " + (dir / "start").string()));
  EXPECT_THAT(exec("jemalloc", {"env", "MALLOC_CONF=", "true"}), exits_with(0, "checked only as far as env"));
  EXPECT_EQ(exec("jemalloc", {"true"}).err, "");
}

TEST_F(Exec, ALibraryThatTheLoaderRejectsIsRefused) {
  fs::copy_file(fs::path(VMCOST_BUILD_DIR) / "lib/libtiny-malloc.so", dir / "a.so");
  EXPECT_THAT(exec(dir / "a.so", {foreign("linked-malloc")}), exits_with(0));
  std::string image = dir.read("a.so");
  image[18] = 2;  // Another machine's.
  EXPECT_THAT(exec(dir.write("a.so", image), {"true"}), exits_with(2, "the loader cannot load"));
}

}  // namespace
}  // namespace vmcost::test
