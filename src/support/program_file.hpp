// What can be told about a program or a library from its file. To load it would run its code, and fails for jemalloc.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

namespace vmcost::support {

struct ElfFile {
  /// The processor that it is built for, as an `EM_` number.
  unsigned machine = 0;
  /// The loader that a dynamically linked program names. Empty in a static program.
  std::filesystem::path interpreter;
  /// The dynamic symbols that it defines.
  std::set<std::string, std::less<>> exports;
};

/// Nothing unless `file` is a readable and complete ELF file with this machine's word size.
std::optional<ElfFile> read_elf(const std::filesystem::path& file);

/// Whether `file` is such a file, and defines `symbol`.
bool exports(const std::filesystem::path& file, const std::string& symbol);

/// The file that a shell would run for `name`. Throws InputError if there is none, or if it may not be executed.
std::filesystem::path find_program(const std::string& name);

/// The machine code that ends up running: `program` itself, or the interpreter that a script names, also through
/// `env`. Throws InputError if that is missing.
std::filesystem::path executable_of(const std::filesystem::path& program);

/// Why LD_PRELOAD cannot be relied on in `program`, as a clause such as "/bin/busybox is statically linked". Nothing if
/// it can. Throws as executable_of() does.
std::optional<std::string> preload_obstacle(const std::filesystem::path& program);

}  // namespace vmcost::support
