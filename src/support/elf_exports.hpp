#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace vmcost::support {

/// The dynamic symbols that an ELF file of this machine's word size defines, or nothing if `image` is no such file.
/// Loading it to ask would run its code, and fails for jemalloc.
std::optional<std::set<std::string, std::less<>>> elf_exports(std::string_view image);

}  // namespace vmcost::support
