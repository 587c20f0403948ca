#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "os/system_files.hpp"

namespace vmcost::detail {

/// The folders whose limits bind this process: its own cgroup and each visible ancestor, in the version 1 hierarchy
/// of `controller` and in the version 2 hierarchy.
std::vector<std::string> cgroup_folders(std::string_view controller, const SystemFiles& files);

}  // namespace vmcost::detail
