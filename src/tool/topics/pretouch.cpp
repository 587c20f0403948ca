// What it costs to back memory, before its first use or during it.
#include "tool/topics/topics.hpp"

namespace vmcost::tool {

std::vector<Topic> pretouch_topics() {
  const Proviso backs{"backed_ratio", 0.95, "does not back it"};
  const Measure pretouch_time{"the pretouch takes", real_time};
  return {
      {.name = "Pretouch",
       .is_headline = true,
       .question = "pretouch/touch",
       .baseline = "source:mmap method:store pages:small threads:1 bystander:none",
       .variants = {{"", "with a store to each page"},
                    {"method:auto threads:2", "with auto on 2 threads"},
                    {"method:auto", "with auto"},
                    {"method:populate_write", "with populate_write"},
                    {"pages:huge", "with stores to huge pages"},
                    {"method:read", "with a read of each page"}},
       .measures = {pretouch_time, {"backed", backs.metric}, {"the first write takes", "first_write_ns"}},
       .sentence = "Backing {size} takes {figures}.",
       .proviso = backs,
       .plots = {{.id = "pretouch-cost",
                  .caption = "The solid bar is the pretouch, and the pale bar is writing to every page afterwards.",
                  .axes = {"method", "threads", "pages"},
                  .panels = {{"the pretouch and the first write take", "total_ns", real_time}}}}},
      {.name = "Pretouch beside other threads",
       .question = "pretouch/touch",
       .baseline = "method:populate_write bystander:mmap",
       .variants = {{"", "with populate_write"},
                    {"method:auto",
                     "with auto",
                     {{"The price of auto is its time: {real_time}, against {baseline real_time}. Call:",
                       "vmcost::pretouch(bytes, vmcost::Pretouch::automatic, {threads});"}}}},
       .measures = {stall_time, pretouch_time},
       .sentence = "While {size} is pretouched, another thread's mmap waits {figures}.",
       .proviso = backs,
       .plots = {{.id = "pretouch-stall", .axes = {"method", "threads"}, .only = "bystander:mmap"}}},
      {.name = "First use",
       .question = "pretouch/first_use",
       .baseline = "memory:fresh pages:small",
       .variants = {{"", "in fresh memory"},
                    {"memory:pretouched",
                     "after a pretouch",
                     {{"A pretouch takes the same faults earlier, and the memory is resident from then on. Call:",
                       "vmcost::pretouch(bytes);"}}},
                    {"pages:huge", "in fresh huge pages"},
                    {"memory:forked", "after a fork"}},
       // One interrupt can decide the slowest write, so the finding rests on all the writes together.
       .measures = {{"all writes take", real_time}, {"the slowest", "max_ns"}, {"memory gained", "gained_bytes"}},
       .sentence = "Writing to every page of {size} for the first time takes {figures}.",
       .plots = {{.id = "first-use",
                  .caption = "A fresh page must be cleared, and a page that a child shares must be copied. Huge pages "
                             "need fewer faults, but each takes longer.",
                  .axes = {"memory", "pages"}}}},
  };
}

}  // namespace vmcost::tool
