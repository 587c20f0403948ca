#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vmcost::tool {

struct AxisValue {
  std::string axis;
  std::string value;
  bool operator==(const AxisValue&) const = default;
};

/// `release/stall/size:1GiB/iterations:1/manual_time` is the question `release/stall` with one axis. In other programs'
/// names, such as `BM_copy/64/real_time`, unnamed arguments become the axes `arg1`, `arg2` and so on.
struct CaseName {
  std::string question;
  std::vector<AxisValue> axes;

  std::optional<std::string> find(std::string_view axis) const;
};

/// Any text is a name. The parts that only tell Google Benchmark how to time a case are dropped.
CaseName parse_case_name(std::string_view name);

/// The name without the fixed suffix of vmcost's cases, for people to read.
std::string_view short_name(std::string_view name);

}  // namespace vmcost::tool
