#pragma once

#include <nlohmann/json.hpp>

#include "end_to_end/kit/programs.hpp"
#include "kit/scratch_dir.hpp"

namespace vmcost::test {

/// Runs `vmcost run` on two small cases, into a folder whose name has a space.
class RunFixture : public testing::Test {
 protected:
  using Words = std::vector<std::string>;

  void SetUp() override {
    if (sanitized) {
      GTEST_SKIP() << "a sanitizer owns malloc, so no allocator can be chosen";
    }
  }

  /// `vmcost run` with `arguments`, and with a default for each option and axis that they do not name.
  Words command(Words arguments) const {
    const auto lacks = [&](std::string_view start) {
      return std::ranges::none_of(arguments, [&](const std::string& word) { return word.starts_with(start); });
    };
    for (const auto& [option, value] : std::map<std::string, std::string>{
             {"--filter", "release/stall"}, {"--rounds", "1"}, {"--min-time", "1ms"}, {"--out", out}}) {
      if (lacks(option)) {
        arguments.insert(arguments.end(), {option, value});
      }
    }
    for (const std::string setting :
         {"source=heap", "strategy=direct,purge_first", "bystander=mmap", "pages=small", "size=1MiB", "threads=1"}) {
      if (lacks(setting.substr(0, setting.find('=') + 1))) {
        arguments.insert(arguments.end(), {"--set", setting});
      }
    }
    arguments.insert(arguments.begin(), {vmcost, "run"});
    return arguments;
  }

  support::ProcessResult vmcost_run(Words arguments, support::EnvironmentChanges environment = {}) const {
    return run({.argv = command(std::move(arguments)), .environment = std::move(environment)});
  }

  /// As vmcost_run, from a shell script in which "$@" is the command.
  support::ProcessResult in_shell(const std::string& script, Words arguments) const {
    Words argv = command(std::move(arguments));
    argv.insert(argv.begin(), {"bash", "-c", script, "bash"});
    return run({.argv = argv, .directory = scratch.path()});
  }

  /// From now on uses a copy of the command, whose vmcost-release runs `script` first. "$*" has the arguments there.
  void intercept(const std::string& script) {
    const auto wrapper =
        scratch.write("bin/vmcost-release", "#!/bin/sh\ncd \"$(dirname \"$0\")\"\n" + script + "\nexec " +
                                                support::shell_line({program("vmcost-release")}) + " \"$@\"\n");
    permissions(wrapper, std::filesystem::perms::owner_all);
    vmcost = scratch / "bin/vmcost";
    copy_file(program("vmcost"), vmcost);
  }

  nlohmann::json result(const std::string& label) const { return read_json(out / (label + ".json")); }

  /// The measured repetitions whose name has `part`.
  std::vector<nlohmann::json> rounds(const std::string& label, std::string_view part = "") const {
    std::vector<nlohmann::json> rows = result(label).at("benchmarks");
    std::erase_if(rows, [&](const nlohmann::json& row) {
      return row.at("run_type") != "iteration" || row.value("error_occurred", false) ||
             row.at("name").get<std::string>().find(part) == std::string::npos;
    });
    return rows;
  }

  ScratchDir scratch;
  std::filesystem::path out = scratch / "my results";
  std::filesystem::path vmcost = program("vmcost");
};

}  // namespace vmcost::test
