// The data that the page's scripts draw from. page/types.d.ts describes it.
#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "tool/report/report.hpp"

namespace vmcost::tool {

struct PageData {
  /// Safe to put inside a script element.
  std::string json;
  /// Each measured case's place among the rows, by which findings link to it.
  std::map<const Case*, std::size_t> row_of;
};

PageData page_data(const Report& report);

}  // namespace vmcost::tool
