#include "support/program_file.hpp"

#include <elf.h>
#include <linux/capability.h>
#include <sys/xattr.h>

#include <cstdlib>
#include <cstring>

#include <gmock/gmock.h>

#include "kit/refusal.hpp"
#include "kit/scratch_dir.hpp"
#include "os/file.hpp"
#include "support/exit_code.hpp"

namespace vmcost::support {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Optional;
using testing::ThrowsMessage;

class ProgramFile : public testing::Test {
 protected:
  fs::path program(std::string_view name, std::string_view contents, unsigned mode = 0755) const {
    const fs::path file = dir.write(name, contents);
    fs::permissions(file, static_cast<fs::perms>(mode));
    return file;
  }

  /// A first line cannot hold the space in the folder's name.
  std::string short_name(const fs::path& file) {
    return "/proc/self/fd/" + std::to_string(open_files.emplace_back(detail::File::for_reading(file)).descriptor());
  }

  test::ScratchDir dir;
  std::vector<detail::File> open_files;
  std::string image = detail::File::for_reading("/bin/true").contents().value_or("");
};

TEST_F(ProgramFile, ATruncatedOrForeignFileIsNoElfFile) {
  EXPECT_TRUE(read_elf(program("whole", image)));
  EXPECT_FALSE(read_elf(program("half", image.substr(0, image.size() / 2))));
  EXPECT_FALSE(read_elf(program("text", std::string(100, 'x'))));
  EXPECT_FALSE(read_elf(program("empty", "")));
  EXPECT_FALSE(read_elf(dir.path()));
}

TEST_F(ProgramFile, PathIsSearchedAsAShellDoes) {
  program("first/tool", image, 0644);
  program("first/plain", image, 0644);
  fs::create_directories(dir / "second/tool");
  const fs::path tool = program("third/tool", image);
  test::in_child([&] {
    setenv("PATH", ((dir / "first:").string() + (dir / "second:").string() + (dir / "third").string()).c_str(), 1);
    EXPECT_EQ(find_program("tool"), tool);
    EXPECT_THAT([] { find_program("plain"); }, ThrowsMessage<InputError>(HasSubstr("Permission denied")));
    EXPECT_THAT([] { find_program("absent"); }, ThrowsMessage<InputError>(HasSubstr("PATH")));
    EXPECT_THAT([] { find_program("./tool"); }, ThrowsMessage<InputError>(HasSubstr("No such file")));
    EXPECT_THROW(find_program(""), InputError);
  });
}

TEST_F(ProgramFile, APlainProgramOrScriptTakesAPreload) {
  EXPECT_EQ(preload_obstacle(program("plain", image)), std::nullopt);
  for (const char* text :
       {"#!/bin/sh\n", "#! /bin/sh -e", "#!/usr/bin/env sh\n", "#!/usr/bin/env -S A=1 sh -e\n", ":\n"}) {
    // The kernel ignores the set-user-ID bit of a script.
    const fs::path script = program("script", text, 04755);
    EXPECT_EQ(preload_obstacle(script), std::nullopt) << text;
    EXPECT_TRUE(fs::equivalent(executable_of(script), "/bin/sh")) << text;
  }
}

TEST_F(ProgramFile, APrivilegedProgramDoesNot) {
  EXPECT_THAT(preload_obstacle(program("user", image, 04755)), Optional(HasSubstr("is set-user-ID")));
  EXPECT_THAT(preload_obstacle(program("group", image, 02755)), Optional(HasSubstr("is set-group-ID")));
}

TEST_F(ProgramFile, AProgramWithCapabilitiesDoesNot) {
  const fs::path file = program("capable", image);
  const vfs_cap_data capabilities{VFS_CAP_REVISION_2, {{1U << CAP_NET_BIND_SERVICE, 0}, {0, 0}}};
  if (setxattr(file.c_str(), "security.capability", &capabilities, sizeof capabilities, 0) != 0) {
    GTEST_SKIP() << "a file cannot be given capabilities here: " << std::strerror(errno);
  }
  EXPECT_THAT(preload_obstacle(file), Optional(HasSubstr("has file capabilities")));
}

TEST_F(ProgramFile, AProgramForAnotherMachineOrCLibraryDoesNot) {
  std::string other = image;
  other[offsetof(Elf64_Ehdr, e_machine)] = EM_SPARC;
  EXPECT_THAT(preload_obstacle(program("sparc", other)), Optional(HasSubstr("another architecture")));
  other = image;
  other.replace(other.find("/ld-linux"), 9, "/ld-other");
  EXPECT_THAT(preload_obstacle(program("other", other)), Optional(HasSubstr("another C library")));
  EXPECT_THAT(preload_obstacle(program("data", {"MZ\0", 3})), Optional(HasSubstr("neither")));
}

TEST_F(ProgramFile, AScriptHasTheObstacleOfItsInterpreter) {
  const std::string interpreter = short_name(program("interpreter", image, 04755));
  const std::string inner = short_name(program("inner", "#!" + interpreter + " -x\n"));
  for (const std::string& line : {interpreter, inner, "/usr/bin/env " + inner}) {
    EXPECT_THAT(preload_obstacle(program("script", "#!" + line + "\n")),
                Optional(HasSubstr("script for " + interpreter + ", which is set-user-ID")));
  }
  EXPECT_THAT(preload_obstacle(program("script", "#!/usr/bin/env -S -i /bin/sh\n")),
              Optional(HasSubstr("clears the environment")));
}

TEST_F(ProgramFile, AScriptThatCannotStartIsAnError) {
  EXPECT_THAT([&] { preload_obstacle(program("dos", "#!/bin/sh\r\n")); },
              ThrowsMessage<InputError>(HasSubstr("Windows line ends")));
  const std::string itself = short_name(program("loop", ""));
  EXPECT_THAT([&] { preload_obstacle(program("loop", "#!" + itself + "\n")); },
              ThrowsMessage<InputError>(HasSubstr("without end")));
}

}  // namespace
}  // namespace vmcost::support
