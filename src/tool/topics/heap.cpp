// What ordinary malloc work costs under each allocator.
#include "tool/topics/topics.hpp"

namespace vmcost::tool {

std::vector<Topic> heap_topics() {
  const Measure slowest{"the slowest call", "max_ns"};
  const Measure overhead{"resident over live", "overhead_ratio"};
  return {
      {.name = "Churn",
       .question = "heap/churn",
       .baseline = "sizes:small threads:1",
       .measures = {{"a free and a malloc take", real_time}, slowest, overhead},
       .sentence = "Replacing a small block takes {figures}.",
       .plots = {{.id = "churn", .axes = {"sizes", "threads"}}}},
      {.name = "Hand-off",
       .question = "heap/handoff",
       .baseline = "sizes:small free_on:other",
       .measures = {{"a block takes", real_time}, slowest, overhead},
       .sentence = "A small block that one thread allocates and another frees takes {figures}.",
       .plots = {{.id = "handoff",
                  .caption = "The control frees each block on the thread that allocated it.",
                  .axes = {"free_on", "sizes", "batch"}}}},
      {.name = "Short-lived threads",
       .question = "heap/turnover",
       .baseline = "sizes:small lifetime:short",
       .measures = {{"a block takes", real_time}, slowest, overhead},
       .sentence = "Where threads come and go, replacing a small block takes {figures}.",
       .plots = {{.id = "turnover", .caption = "In the control, the threads stay.", .axes = {"lifetime", "sizes"}}}},
      {.name = "False sharing",
       .question = "heap/sharing",
       .measures = {{"a write takes", real_time},
                    {"with padding", "control_ns"},
                    {"in a shared line", "shared_line_ratio"}},
       .sentence = "A write to a thread's own small block takes {figures}.",
       .plots = {{.id = "sharing", .axes = {"threads"}}}},
      {.name = "Growth",
       .question = "heap/growth",
       .measures = {{"growing takes", real_time}, {"moves", "moves"}, stall_time},
       .sentence = "Growing a buffer to {size} by realloc takes {figures}.",
       .plots = {{.id = "growth", .axes = {"size"}}}},
      {.name = "Aging",
       .question = "heap/aging",
       .baseline = "survivors:32",
       .measures = {overhead, {"a block takes", real_time}, slowest},
       .sentence = "After {phases} phases of shifting sizes, resident memory over live bytes is {figures}.",
       .plots = {{.kind = "steps",
                  .id = "aging",
                  .caption = "A few blocks of each phase survive, and pin the pages that they lie in.",
                  .axes = {"phase"},
                  .panels = {{overhead.title, "phase_#_overhead_ratio"}}}}},
  };
}

}  // namespace vmcost::tool
