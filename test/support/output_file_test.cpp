#include "support/output_file.hpp"

#include <sys/resource.h>

#include <csignal>

#include <gtest/gtest.h>

#include "kit/refusal.hpp"
#include "kit/scratch_dir.hpp"
#include "support/exit_code.hpp"

namespace vmcost::support {
namespace {

namespace fs = std::filesystem;

std::ptrdiff_t entries(const test::ScratchDir& dir) { return std::distance(fs::directory_iterator(dir.path()), {}); }

TEST(OutputFile, ReplacesThroughALinkAndKeepsPermissions) {
  const test::ScratchDir dir;
  fs::permissions(dir.write("real", "old"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real", dir / "link");
  replace_file(dir / "link", "new");
  EXPECT_EQ(dir.read("real"), "new");
  EXPECT_EQ(fs::status(dir / "real").permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(entries(dir), 2);
}

TEST(OutputFile, AWriteThatRunsOutOfSpaceLeavesTheOldFileAndNoOther) {
  const test::ScratchDir dir;
  const fs::path file = dir.write("result", "old");
  test::in_child([&] {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit small{100, 100};
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
    EXPECT_THROW(check_writable(file), InputError);
    EXPECT_THROW(replace_file(file, std::string(1000, 'x')), std::system_error);
  });
  EXPECT_EQ(dir.read("result"), "old");
  EXPECT_EQ(entries(dir), 1);
}

TEST(OutputFile, CheckingCreatesNothingAndRejectsFolders) {
  const test::ScratchDir dir;
  check_writable(dir / "new");
  EXPECT_EQ(entries(dir), 0);
  EXPECT_THROW(check_writable(dir.path()), InputError);
  EXPECT_THROW(check_writable(dir / "missing/new"), InputError);
}

}  // namespace
}  // namespace vmcost::support
