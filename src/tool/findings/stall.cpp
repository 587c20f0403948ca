#include "tool/findings/stall.hpp"

#include <fmt/format.h>

#include "vmcost/memory/options.hpp"

namespace vmcost::tool {

std::optional<Factor> above_control(const Row& row) {
  return excess(row.entry->find(stall_max), row.entry->find(idle_stall_max), telling_factor);
}

bool is_blocked(const Row& row) { return above_control(row) && row.value(stall_max) >= row.value(real_time) / 4; }

bool returns_memory(const Row& row) { return row.value(returned) >= 0.9; }

bool cures(const Row& row, const Row& direct) {
  return returns_memory(row) && excess(direct, row, stall_max, telling_factor);
}

std::string released_amount(const Row& row) {
  return row.amount("threads") > 1 ? fmt::format("{} on each of {} threads", row.axis("size"), row.axis("threads"))
                                   : row.axis("size");
}

std::string release_call(const Row& row) {
  if (!from_name<Strategy>(row.axis("strategy"))) {
    return "";
  }
  return fmt::format("vmcost::MemoryResource memory({{{}.strategy = vmcost::Strategy::{}}});",
                     row.axis("source") == "mmap" ? ".source = vmcost::Source::mmap, " : "", row.axis("strategy"));
}

}  // namespace vmcost::tool
