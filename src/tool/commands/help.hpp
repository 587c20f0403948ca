#pragma once

#include <string>

#include "tool/commands/command.hpp"

namespace vmcost::tool {

/// What `vmcost --help` prints.
std::string overview_text(const std::vector<std::unique_ptr<Command>>& commands);

/// What `vmcost COMMAND --help` prints.
std::string help_text(const Help& help, const std::vector<Option>& options);

inline bool is_flag(const Option& option) { return option.name.starts_with('-'); }

}  // namespace vmcost::tool
