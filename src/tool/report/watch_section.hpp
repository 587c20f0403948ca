// A file from `vmcost watch`, as a report is given it.
#pragma once

#include <filesystem>

#include "tool/watch/observation.hpp"

namespace vmcost::tool {

struct WatchFile {
  std::filesystem::path file;
  watch::Observation seen;
};

}  // namespace vmcost::tool
