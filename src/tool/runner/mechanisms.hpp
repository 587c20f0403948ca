#pragma once

#include <optional>
#include <string>
#include <vector>

namespace vmcost::tool {

struct Mechanism {
  std::string name;
  /// Why it cannot be used here.
  std::optional<std::string> refusal;
  /// Why it should not be relied on here, although it runs.
  std::optional<std::string> caveat;
};

/// Tries each kernel facility that the suite measures, in this process.
std::vector<Mechanism> try_mechanisms();

}  // namespace vmcost::tool
