// Which fences, write barriers and suspensions are sound here, and what they cost.
#include "tool/topics/topics.hpp"

namespace vmcost::tool {

std::vector<Topic> synchronization_topics() {
  const Race litmus{"fence/litmus", "method", "violations"};
  const Race card_race{"fence/card_race", "barrier", "lost_updates"};
  const Race suspension{"handshake/suspend", "critical", "violations", "critical regions "};
  return {
      {.name = "Fences",
       .is_headline = true,
       .variants =
           {{.changes = "private_expedited",
             .advice = {{"Call light() on the hot path, and on the rare one heavy(), which is private_expedited and "
                         "interrupts every running thread:",
                         "vmcost::AsymmetricFence fence;"}}}},
       .sentence = "Another thread's store and load were reordered {figures}.",
       .race = litmus},
      // Without a running peer a fence interrupts nobody, and its time says nothing.
      {.name = "The cost of a fence",
       .question = "fence/cost",
       .baseline = "method:private_expedited peers:1 peer_state:running threads:1",
       .variants = {{"", "with private_expedited"},
                    {"method:signal", "with a signal"},
                    {"method:mprotect", "with mprotect"},
                    {"method:global", "with global"}},
       .measures = {call_time, {"each peer loses", "peer_cost_ns"}},
       .sentence = "A fence that reaches one running thread takes {figures}.",
       .plots = {{.id = "fence-cost",
                  .caption = "A local fence orders only its own thread. mprotect relies on interrupts that the kernel "
                             "does not promise.",
                  .axes = {"method"}}}},
      {.name = "Card marking",
       .is_headline = true,
       .sentence = "A collector missed a store {figures}.",
       .race = card_race},
      {.name = "The cost of a card mark",
       .question = "fence/card_mark",
       .baseline = "barrier:conditional_storeload batch:1024 threads:1",
       .variants = {{"", "with a fence of its own"},
                    {"barrier:conditional_global",
                     "with the collector's",
                     {{"The collector then spends {card_ns} on a card, against {baseline card_ns}. Mark cards with:",
                       "vmcost::CardTable<vmcost::WriteBarrier::conditional_global> cards(heap);"}}},
                    {"barrier:unconditional", "with an unconditional mark"}},
       .measures = {{"a store takes", real_time}, {"the collector spends on a card", "card_ns"}},
       .sentence = "A store that marks its card takes {figures}.",
       .race = card_race,
       .plots = {{.id = "card-mark",
                  .caption =
                      "Either every store pays for a fence, or the collector pays for one in each batch of cards.",
                  .axes = {"barrier", "batch"}}}},
      {.name = "Suspension",
       .is_headline = true,
       .question = suspension.question,
       .variants = {{.changes = "deferred",
                     .advice = {{"Suspending then waits for the region to end. Use raw pointers only inside:",
                                 "vmcost::CriticalRegion region(thread);"}}}},
       .sentence = "A suspended thread changed memory {figures}.",
       .race = suspension,
       .plots = {{.id = "suspend",
                  .axes = {"critical", "hold"},
                  .panels = {{"suspending takes", real_time}, {"the memory changed", suspension.faults}}}}},
  };
}

}  // namespace vmcost::tool
