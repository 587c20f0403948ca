// The files that `report`, `trend` and `export` are given.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tool/results/run.hpp"

namespace vmcost::tool {

/// Sorts by recorded date, leaving ties as they are, and keeps one of the runs that were read twice from one file.
void put_in_order(std::vector<Run>& runs);

/// The runs in all these files and folders, in order.
std::vector<Run> read_all_runs(const std::vector<std::string>& paths);

std::vector<std::filesystem::path> files_of(const std::vector<Run>& runs);
std::set<std::string> metrics_in(const std::vector<Run>& runs);

/// Throws InputError if the file that `flag` names cannot be written, or is one of `inputs`.
void check_output(std::string_view flag, const std::filesystem::path& output,
                  const std::vector<std::filesystem::path>& inputs);

}  // namespace vmcost::tool
