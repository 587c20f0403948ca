#include "tool/runner/programs.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/exit_code.hpp"
#include "support/text.hpp"

namespace vmcost::tool {

namespace fs = std::filesystem;

std::vector<fs::path> suite_programs(const fs::path& folder) {
  constexpr std::array names{"vmcost-release", "vmcost-pretouch", "vmcost-fence", "vmcost-handshake"};
  std::vector<fs::path> programs;
  for (const char* name : names) {
    if (fs::exists(folder / name)) {
      programs.push_back(folder / name);
    }
  }
  if (programs.empty()) {
    throw support::InputError(fmt::format("none of {} is in {}; build or install them with VMCOST_BUILD_BENCHMARKS=ON",
                                          fmt::join(names, ", "), folder.string()));
  }
  return programs;
}

bool is_vmcost_program(const fs::path& program, const Launcher& launch) {
  try {
    // Google Benchmark answers --help before it runs anything, which is not so for a flag that it does not know.
    const std::string help = launch({.argv = {program, "--help"}}, std::chrono::seconds(30)).out;
    return help.find("--describe") != std::string::npos && help.find("--allocator") != std::string::npos;
  } catch (const std::system_error& error) {
    throw support::InputError(error.what());
  }
}

std::string failure_text(const support::ProcessResult& result) {
  constexpr std::size_t longest = 400;
  // Google Benchmark warns about the machine on every start, which says nothing about a failure.
  std::vector<std::string> lines = support::split(result.err, '\n');
  std::erase_if(lines, [](const std::string& line) { return line.empty() || line.starts_with("***WARNING***"); });
  return lines.empty() ? result.ending() : result.ending() + ": " + lines.back().substr(0, longest);
}

}  // namespace vmcost::tool
