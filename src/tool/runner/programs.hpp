#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/own_files.hpp"
#include "tool/runner/launcher.hpp"

namespace vmcost::tool {

/// The suite's programs in `folder`, in the order in which they are shown. Throws InputError if there is none.
std::vector<std::filesystem::path> suite_programs(const std::filesystem::path& folder = support::program_folder());

/// Whether it takes vmcost's flags, as opposed to Google Benchmark's alone. Throws InputError if it cannot be run.
bool is_vmcost_program(const std::filesystem::path& program, const Launcher& launch = support::run_process);

/// How a process ended and the last that it said on standard error, as one line.
std::string failure_text(const support::ProcessResult& result);

}  // namespace vmcost::tool
