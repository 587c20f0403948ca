// What giving memory back costs the thread that does it, and the threads that do not.
#include "tool/topics/topics.hpp"

namespace vmcost::tool {
namespace {

/// A release that returns no memory has only put the work off.
constexpr Proviso returns_memory{returned_share.metric, 0.9, "keeps the memory"};

std::vector<Snippet> purging_first(const std::string& library_call) {
  return {{"The price of purge_first is the caller's wait: {real_time}, against {baseline real_time}."},
          {"To apply it without a rebuild (docs/preload.md has the limits):",
           "vmcost exec --allocator {preload} -- COMMAND"},
          {library_call.empty() ? "" : "In your own code, take large blocks from:", library_call}};
}

Topic large_frees() {
  return {
      .name = "Large frees",
      .is_headline = true,
      .question = "release/stall",
      .baseline = "source:heap strategy:direct bystander:mmap pages:small mapper:off",
      .variants = {{"", "with a plain free"},
                   {"strategy:purge_first", "with purge_first",
                    purging_first("vmcost::MemoryResource memory({.strategy = vmcost::Strategy::purge_first});")},
                   {"strategy:purge_first pace:off", "with no pauses in it"},
                   {"strategy:deferred",
                    "with deferred",
                    {{"The price of deferred is a thread, and memory that stays resident until that gets to it."},
                     {"To apply it without a rebuild (docs/preload.md has the limits):",
                      "vmcost exec --allocator {preload} -- COMMAND"},
                     {"In your own code, take large blocks from:",
                      "vmcost::MemoryResource memory({.strategy = vmcost::Strategy::deferred});"}}},
                   {"strategy:lazy", "with lazy"}},
      .measures = {stall_time, call_time, returned_share},
      .sentence = "While {allocator} frees {amount}, another thread's mmap waits {figures}.",
      .proviso = returns_memory,
      .plots = {{.kind = "timeline",
                 .id = "timeline",
                 .title = "What another thread feels during a release",
                 .caption = "A plateau as wide as it is high is one operation that was blocked throughout.",
                 .baseline = "strategy:direct"},
                {.id = "trade", .title = "The three prices of a strategy", .axes = {"source", "strategy", "pace"}}}};
}

Topic concurrent_frees() {
  return {
      .name = "Large frees by allocator",
      .is_headline = true,
      .question = "release/stall",
      .baseline = "source:heap strategy:direct bystander:mmap pages:small mapper:off",
      .measures = {stall_time, {"when idle", "idle_stall_max_ns"}, call_time, returned_share},
      .sentence = "Freeing {amount} keeps another thread's mmap waiting {figures}.",
      .proviso = returns_memory,
      .plots = {{.kind = "curves",
                 .id = "stall-by-threads",
                 .title = "Against threads",
                 .caption = "A time that grows in step with the threads shows that they take turns.",
                 .axes = {"threads"},
                 .baseline = "strategy:direct",
                 .panels = {stall_time, {"the last caller returns", real_time}}},
                {.kind = "curves",
                 .id = "stall-by-size",
                 .title = "Against size",
                 .caption = "A stall that grows in step with the size is a lock that is held while pages are freed.",
                 .axes = {"size"},
                 .baseline = "strategy:direct",
                 .panels = {stall_time}}}};
}

Topic safepoints() {
  return {.name = "Safepoints",
          .is_headline = true,
          .question = "handshake/freeze",
          .baseline = "release_state:managed strategy:direct",
          .variants = {{"", "if safepoints wait for it"},
                       {"release_state:native",
                        "if they do not",
                        {{"The thread may touch no managed memory meanwhile. In your own runtime, release inside:",
                          "vmcost::StateScope native(thread, vmcost::ThreadState::native);"}}},
                       {"strategy:deferred", "if it is deferred"}},
          .measures = {{"the others freeze", stall_time.metric}, call_time},
          .sentence = "Under {allocator}, freeing {amount} freezes a runtime for {figures}.",
          .plots = {{.id = "freeze", .axes = {"release_state", "strategy"}}}};
}

/// The `fault` bystander also purges its pages, which takes the mmap lock on more kernels than a fault does.
Topic convoys() {
  return {.name = "Convoys",
          .question = "release/stall",
          .baseline = "strategy:direct bystander:fault_only mapper:on",
          .variants = {{"", "behind a queued mmap"},
                       {"mapper:off", "with none queued"},
                       {"strategy:purge_first", "with purge_first", purging_first("")}},
          .measures = {{"the fault waits", stall_time.metric}, {"the mmap waits", "mapper_stall_ns"}, call_time},
          .sentence = "While {amount} is released, a page fault waits {figures}.",
          .plots = {{.id = "convoy",
                     .caption = "A thread that waits to change a mapping holds up all who ask for the mmap lock after "
                                "it. Before Linux 6.4 every page fault asks for that lock.",
                     .axes = {"strategy", "mapper"},
                     .only = "bystander:fault_only"}}};
}

/// A file's pages belong to the kernel's cache all along, so there is nothing to return.
Topic file_mappings() {
  return {.name = "File mappings",
          .question = "release/stall",
          .baseline = "source:file strategy:direct bystander:mmap mapper:off",
          .variants = {{"", "with munmap"}, {"strategy:purge_first", "with purge_first", purging_first("")}},
          .measures = {stall_time, call_time},
          .sentence = "Unmapping a written file of {amount} keeps another thread's mmap waiting {figures}."};
}

Topic observers() {
  return {.name = "Observers",
          .question = "release/observer",
          .baseline = "observer:fork bystander:mmap mapper:off",
          .variants = {{"", "during a fork"},
                       {"observer:posix_spawn", "during posix_spawn"},
                       {"observer:smaps_rollup", "during a read of smaps_rollup"},
                       {"observer:status", "during a read of status"}},
          .measures = {stall_time, call_time},
          .sentence = "With {size} resident, another thread's mmap waits {figures}.",
          .plots = {{.id = "observers", .axes = {"observer", "mapper"}}}};
}

Topic address_space() {
  return {.name = "Sharing an address space",
          .is_headline = true,
          .question = "release/reuse",
          .baseline = "source:mmap strategy:direct workers:threads",
          .variants = {{"", "on {thread count}"},
                       {"threads:1", "on 1 thread"},
                       {"workers:processes", "in as many processes"},
                       {"strategy:pool",
                        "with a pool",
                        {{"The price of a pool is that its blocks stay resident between uses. Take them from:",
                          "vmcost::MemoryResource memory({.source = vmcost::Source::mmap, .strategy = "
                          "vmcost::Strategy::pool});"}}}},
          .measures = {{"a cycle takes", real_time}, {"page faults", "faults"}, {"TLB shootdowns", "tlb_shootdowns"}},
          .sentence = "Mapping, touching and unmapping {size} takes each thread {figures}.",
          .plots = {{.kind = "curves",
                     .id = "reuse-by-threads",
                     .caption = "Each thread has a block of its own, so a flat line is perfect scaling. A shootdown is "
                                "an interrupt that tells another CPU to forget pages that were unmapped.",
                     .axes = {"threads"},
                     .baseline = "strategy:direct"}}};
}

Topic reuse() {
  return {.name = "Reuse",
          .question = "release/reuse",
          .baseline = "source:heap strategy:direct free_on:same threads:1 size:8MiB",
          .measures = {{"a cycle takes", real_time}, {"page faults", "faults"}, {"memory kept", "kept_bytes"}},
          .sentence = "Allocating, touching and freeing {size} over and over takes {figures}.",
          .plots = {{.kind = "curves",
                     .id = "reuse-by-size",
                     .caption = "A step shows the size from which an allocator hands each block back to the kernel.",
                     .axes = {"size"},
                     .baseline = "strategy:direct"}}};
}

Topic retention() {
  return {.name = "Memory kept",
          .question = "release/retention",
          .baseline = "survivors:16",
          .measures = {{"kept after idling", "idle_held_bytes"}, {"after a forced purge", "purged_held_bytes"}},
          .sentence = "Of {size} in small blocks that are nearly all freed, the process keeps {figures}.",
          .plots = {{.id = "retention", .axes = {"survivors"}}}};
}

Topic forced_purges() {
  return {.name = "Forced purges",
          .question = "release/purge",
          .measures = {stall_time, call_time, returned_share},
          .sentence = "A forced purge after freeing {size} keeps another thread's {bystander} waiting {figures}.",
          .proviso = {returned_share.metric, 0.25, "returns little"},
          .plots = {{.id = "forced-purge",
                     .caption = "A purge that returns little may have had little to do, or may not reach the blocks "
                                "that another thread freed.",
                     .axes = {"bystander", "size"}}}};
}

}  // namespace

std::vector<Topic> release_topics() {
  return {large_frees(), concurrent_frees(), safepoints(), convoys(),   file_mappings(),
          observers(),   address_space(),    reuse(),      retention(), forced_purges()};
}

}  // namespace vmcost::tool
