// The two ways in which allocators take options from the environment: a variable each, or one variable for all.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "vmcost/memory/allocator.hpp"

namespace vmcost::detail {

using Environment = std::map<std::string, std::string>;

Environment current_environment();

/// `PREFIX_SOME_OPTION=1` is the option `some_option`.
AllocatorOptions read_prefixed(const Environment& environment, std::string_view prefix);
void write_prefixed(const AllocatorOptions& options, Environment& environment, std::string_view prefix);

struct ListVariable {
  std::string name;
  char between_options;
  char before_value;

  AllocatorOptions read(const Environment& environment) const;
  void write(const AllocatorOptions& options, Environment& environment) const;
};

}  // namespace vmcost::detail
