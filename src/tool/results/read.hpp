// Reads Google Benchmark JSON, vmcost's or anyone's. Failures are InputErrors with the file, the place and the cause.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/exit_code.hpp"
#include "tool/results/run.hpp"

namespace vmcost::tool {

/// The newest `vmcost_format` that this release reads, and the one that it writes.
inline constexpr unsigned result_format = 1;

/// The file is sound JSON, but of another kind.
class NotResults : public support::InputError {
 public:
  using InputError::InputError;
};

/// `file` names the text in messages and becomes Run::file.
Run parse_run(std::string bytes, const std::filesystem::path& file);

Run read_run(const std::filesystem::path& file);

/// The `*.json` files at any depth below a folder, sorted, without hidden ones. Any other path is returned as it is.
std::vector<std::filesystem::path> find_json_files(const std::filesystem::path& path);

/// Reads a file, or all results below a folder: at least one run, oldest first (by path where dates are equal or
/// absent). In a folder, JSON of another kind is passed over with a line on standard error; a damaged file is an error.
std::vector<Run> read_runs(const std::filesystem::path& path);

}  // namespace vmcost::tool
