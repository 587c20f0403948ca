#include "support/program_file.hpp"

#include <gelf.h>
#include <link.h>
#include <paths.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>
#include <regex>
#include <vector>

#include <fmt/format.h>

#include "os/file.hpp"
#include "os/words.hpp"
#include "support/exit_code.hpp"
#include "support/output_file.hpp"
#include "support/own_files.hpp"
#include "support/text.hpp"

namespace vmcost::support {
namespace {

namespace fs = std::filesystem;

void add_exports(Elf* elf, Elf_Scn* section, ElfFile& file) {
  GElf_Shdr header{};
  if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_DYNSYM) {
    return;
  }
  Elf_Data* const symbols = elf_getdata(section, nullptr);
  GElf_Sym symbol{};
  for (int i = 0; gelf_getsym(symbols, i, &symbol) != nullptr; ++i) {
    if (const char* name = elf_strptr(elf, header.sh_link, symbol.st_name); name && symbol.st_shndx != SHN_UNDEF) {
      file.exports.emplace(name);
    }
  }
}

/// The errno with which exec would refuse `file`, or 0.
int refusal_to_run(const fs::path& file) {
  if (eaccess(file.c_str(), X_OK) != 0) {
    return errno;
  }
  if (fs::is_directory(file)) {
    return EISDIR;
  }
  return fs::is_regular_file(file) ? 0 : EACCES;
}

/// As much of a file's start as the kernel looks at.
std::string head_of(const fs::path& file) {
  std::string head(256, '\0');
  std::ifstream stream(file, std::ios::binary);
  head.resize(static_cast<std::size_t>(stream.read(head.data(), std::ssize(head)).gcount()));
  return head;
}

/// The programs that a script's first line starts, in order. None for machine code.
std::vector<fs::path> interpreters_named_in(const fs::path& script) try {
  const std::string head = head_of(script);
  if (!head.starts_with("#!")) {
    // execvp hands text without such a line to the shell.
    return head.empty() || head.find('\0') != std::string::npos ? std::vector<fs::path>()
                                                                : std::vector<fs::path>{_PATH_BSHELL};
  }
  const auto words = detail::fields(std::string_view(head).substr(2, head.find('\n') - 2), " \t");
  std::vector<fs::path> programs{find_program(fs::absolute(words.empty() ? _PATH_BSHELL : words.front()))};
  if (programs.front().filename() == "env") {
    const auto command = std::find_if(words.begin() + 1, words.end(), [](std::string_view word) {
      return word != "-S" && (word.starts_with('-') || word.find('=') == std::string_view::npos);
    });
    // After any other option, only `env` itself knows which word is the command.
    if (command != words.end() && !command->starts_with('-')) {
      programs.push_back(find_program(std::string(*command)));
    }
  }
  return programs;
} catch (const InputError& error) {
  throw InputError(fmt::format("the first line of {} names its interpreter, but vmcost {}{}", script.string(),
                               error.what(),
                               std::strchr(error.what(), '\r') ? "; the script has Windows line ends" : ""));
}

/// Every file of machine code that is executed, one after another, when `program` is.
std::vector<fs::path> executables_of(const fs::path& program) {
  constexpr int deepest = 8;
  std::vector<fs::path> chain{program};
  for (int depth = 0; depth < deepest; ++depth) {
    const std::vector<fs::path> next = interpreters_named_in(chain.back());
    if (next.empty()) {
      return chain;
    }
    chain.pop_back();
    chain.insert(chain.end(), next.begin(), next.end());
  }
  throw InputError(fmt::format("cannot run '{}': its interpreters name each other without end", program.string()));
}

/// The loader ignores LD_PRELOAD in a program that gains privileges. Whether one does depends on who starts it, but the
/// answer here must hold for every user.
std::optional<std::string_view> privilege_of(const fs::path& file) {
  struct stat status{};
  stat(file.c_str(), &status);
  if ((status.st_mode & S_ISUID) != 0) {
    return "is set-user-ID";
  }
  if ((status.st_mode & S_ISGID) != 0 && (status.st_mode & S_IXGRP) != 0) {
    return "is set-group-ID";
  }
  if (getxattr(file.c_str(), "security.capability", nullptr, 0) > 0) {
    return "has file capabilities";
  }
  return std::nullopt;
}

std::optional<std::string> obstacle_in(const fs::path& file) {
  if (const auto privilege = privilege_of(file)) {
    return std::string(*privilege);
  }
  if (eaccess(file.c_str(), R_OK) != 0) {
    return "may not be read, and so cannot be checked";
  }
  static const ElfFile own = read_elf(own_program()).value_or(ElfFile());
  const std::optional<ElfFile> elf = read_elf(file);
  if (!elf && !head_of(file).starts_with(ELFMAG)) {
    return "is neither a Linux program nor a script";
  }
  if (!elf || elf->machine != own.machine) {
    return elf ? "is built for another architecture" : "is built for another architecture, or is damaged";
  }
  if (elf->interpreter.empty()) {
    return "is statically linked";
  }
  if (elf->interpreter.filename() != own.interpreter.filename()) {
    return fmt::format("is built for another C library, whose loader is {}", elf->interpreter.string());
  }
  return std::nullopt;
}

}  // namespace

std::optional<ElfFile> read_elf(const fs::path& file) {
  std::error_code unreachable;
  const detail::File opened = fs::is_regular_file(file, unreachable) ? detail::File::for_reading(file) : detail::File();
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(opened.descriptor(), ELF_C_READ_MMAP, nullptr), elf_end);
  std::size_t size = 0;
  const char* const image = elf_rawfile(elf.get(), &size);
  GElf_Ehdr header{};
  // The table of sections comes last, so a file that was cut short lacks it.
  if (gelf_getehdr(elf.get(), &header) == nullptr || header.e_phentsize != sizeof(ElfW(Phdr)) ||
      header.e_shoff + (std::size_t{header.e_shnum} * header.e_shentsize) > size) {
    return std::nullopt;
  }
  ElfFile found{.machine = header.e_machine};
  GElf_Phdr segment{};
  for (int i = 0; gelf_getphdr(elf.get(), i, &segment) != nullptr; ++i) {
    if (segment.p_type == PT_INTERP && segment.p_offset < size) {
      found.interpreter =
          std::string(image + segment.p_offset, strnlen(image + segment.p_offset, size - segment.p_offset));
    }
  }
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    add_exports(elf.get(), section, found);
  }
  return found;
}

bool exports(const fs::path& file, const std::string& symbol) {
  const auto elf = read_elf(file);
  return elf && elf->exports.contains(symbol);
}

fs::path find_program(const std::string& name) {
  const char* const variable = std::getenv("PATH");
  const char* const path = variable != nullptr ? variable : _PATH_DEFPATH;
  const bool searched = name.find('/') == std::string::npos;
  int error = ENOENT;
  for (const std::string& folder : split(searched ? path : "", ':')) {
    const fs::path file = searched ? fs::path(folder.empty() ? "." : folder) / name : fs::path(name);
    const int refusal = name.empty() ? ENOENT : refusal_to_run(file);
    if (refusal == 0) {
      protect_input(file);
      return file;
    }
    error = refusal == ENOENT || (searched && refusal == ENOTDIR) ? error : refusal;
  }
  const bool is_a_line = error == ENOENT && name.find(' ') != std::string::npos;
  throw InputError(fmt::format(
      "cannot run '{}': {}{}", name, searched && error == ENOENT ? "no folder in PATH has it" : std::strerror(error),
      is_a_line ? "; if that is a whole command, leave out the quotes, or put sh -c first" : ""));
}

fs::path executable_of(const fs::path& program) { return executables_of(program).back(); }

std::optional<std::string> preload_obstacle(const fs::path& program) {
  static const std::regex clearing(R"(^#![ \t]*\S*/env[ \t]+(-S[ \t]*)?(-|-i\S*|--ignore-environment)\s)");
  if (std::regex_search(head_of(program), clearing)) {
    return fmt::format("the first line of {} clears the environment", program.string());
  }
  for (const fs::path& file : executables_of(program)) {
    if (const auto obstacle = obstacle_in(file)) {
      return file == program
                 ? fmt::format("{} {}", file.string(), *obstacle)
                 : fmt::format("{} is a script for {}, which {}", program.string(), file.string(), *obstacle);
    }
  }
  return std::nullopt;
}

}  // namespace vmcost::support
