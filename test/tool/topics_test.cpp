#include "tool/topics/topics.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "text/writers.hpp"
#include "tool/invented_runs.hpp"
#include "tool/results/conditions.hpp"
#include "vmcost/memory/resource.hpp"
#include "vmcost/sync/attached_thread.hpp"
#include "vmcost/sync/card_table.hpp"

// The text of a statement that the compiler has checked against the library, so that no advice names a call that is
// gone.
#define COMPILED(...)                                                                                                 \
  (static_cast<void>([]([[maybe_unused]] std::span<std::byte> bytes, [[maybe_unused]] std::span<std::byte> heap,      \
                        [[maybe_unused]] std::size_t size, [[maybe_unused]] AttachedThread& thread) { __VA_ARGS__ }), \
   #__VA_ARGS__)

namespace vmcost::tool {
namespace {

using invented::about;
using invented::measured;
using invented::run_of;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Findings findings_from(const std::vector<Run>& runs) {
  std::vector<NamedRun> named;
  named.reserve(runs.size());
  for (const Run& run : runs) {
    named.push_back({run.label(), &run});
  }
  return findings_of(all_rows(named));
}

Finding finding_on(std::string_view topic, const std::vector<Run>& runs) {
  for (const Block& block : findings_from(runs).all) {
    if (std::get<Finding>(block).topic == topic) {
      return std::get<Finding>(block);
    }
  }
  return {};
}

Finding finding_on(std::string_view topic, std::vector<CaseResult> cases) {
  return finding_on(topic, std::vector{run_of("glibc", std::move(cases))});
}

std::string whole(const Finding& finding) { return to_terminal({finding}, 1000); }

/// Of the last advice, which is the library's where there is a choice.
std::string code(const Finding& finding) { return finding.advice.empty() ? "" : finding.advice.back().code; }

CaseResult release(std::string_view strategy, double call, double stall, double returned = 1, double spread = 0.04) {
  return measured(
      fmt::format("release/stall/source:heap/strategy:{}/bystander:mmap/pages:small/size:1GiB/threads:1", strategy),
      {{"real_time", about(call)},
       {"stall_max_ns", about(stall, spread)},
       {"idle_stall_max_ns", about(5e4, spread)},
       {"returned_ratio", about(returned, 0)}});
}

CaseResult with_rounds(CaseResult entry, const std::string& metric, std::vector<double> rounds) {
  entry.metrics[metric].values = std::move(rounds);
  return entry;
}

/// The same figures for another case.
CaseResult as(CaseResult entry, std::string_view part, std::string_view replacement) {
  entry.name.replace(entry.name.find(part), part.size(), replacement);
  return entry;
}

constexpr std::string_view by_allocator = "Large frees by allocator";

TEST(Findings, StateTheMediansOfTheAllocatorsAndAdviseNone) {
  const Finding finding = finding_on(
      by_allocator, {run_of("one", {release("direct", 5e7, 5e7)}), run_of("near", {release("direct", 5e7, 4e7)}),
                     run_of("two", {release("direct", 1e8, 1e6)})});
  EXPECT_EQ(finding.sentence,
            "Freeing 1 GiB keeps another thread's mmap waiting 50.0 ms under one, and 1.00 ms under two.");
  EXPECT_THAT(whole(finding), ContainsRegex("under two +1.00 ms +960 us to 1.04 ms +50× less +50.0 us +100 ms +100%"));
  EXPECT_THAT(finding.advice, IsEmpty());
}

TEST(Findings, NeverPraiseAnAllocatorThatFreesNothing) {
  CaseResult unknown = release("direct", 4e3, 5e4);
  unknown.metrics.erase("returned_ratio");
  const auto hoarder = run_of("hoarder", {release("direct", 4e3, 5e4, 0)});
  const auto one = run_of("one", {release("direct", 5e7, 5e7)});
  const Finding finding = finding_on(by_allocator, {one, hoarder, run_of("unknown", {unknown})});
  EXPECT_THAT(finding.sentence, testing::EndsWith("50.0 ms under one."));
  EXPECT_THAT(whole(finding), ContainsRegex("hoarder .* keeps the memory .* 0%\n.*unknown .* not known"));
  EXPECT_THAT(finding_on(by_allocator, {hoarder, one}).sentence,
              HasSubstr("under hoarder (which keeps the memory), and"));
}

TEST(Findings, ClaimNoDifferenceThatIsWithinNoiseOrSeenOnce) {
  const auto once = [](std::string_view strategy, double stall) {
    return with_rounds(release(strategy, 5e7, 0), "stall_max_ns", {stall});
  };
  for (const auto& cases : {std::vector{release("direct", 5e7, 5e7, 1, 0.9), release("purge_first", 5e7, 2e7, 1, 0.9)},
                            std::vector{once("direct", 5e7), once("purge_first", 5e4)}}) {
    const Finding finding = finding_on("Large frees", cases);
    EXPECT_THAT(finding.sentence, HasSubstr("these rounds confirm no difference"));
    EXPECT_THAT(whole(finding), Not(HasSubstr("×")));
    EXPECT_THAT(finding.advice, IsEmpty());
  }
}

TEST(Findings, WorkFromAFileOfAggregatesAlone) {
  std::vector cases{release("direct", 5e7, 5e7), release("purge_first", 5e7, 1e6)};
  for (CaseResult& entry : cases) {
    for (auto& [metric, samples] : entry.metrics) {
      const double middle = samples.typical();
      samples = {.aggregates = Aggregates{.mean = middle, .median = middle, .stddev = middle / 20, .count = 5}};
    }
  }
  EXPECT_THAT(whole(finding_on("Large frees", cases)), HasSubstr("50× less"));
}

TEST(Findings, JudgeAStallByWhetherTheBystanderHadItsCpu) {
  const auto cases = [](double disturbed) {
    std::vector both{release("direct", 5e7, 5e7), release("purge_first", 5e7, 1e5)};
    for (CaseResult& entry : both) {
      entry = with_rounds(with_rounds(entry, "oversubscribed", about(1, 0)), "disturbed", about(disturbed, 0));
    }
    return both;
  };
  EXPECT_THAT(whole(finding_on("Large frees", cases(0))), HasSubstr("* This row had more threads than CPUs."));
  EXPECT_THAT(finding_on("Disturbance", cases(0)).sentence, IsEmpty());
  EXPECT_THAT(finding_on("Disturbance", cases(1)).sentence, HasSubstr("took a CPU from 2 rows"));
  for (const char* topic : {"Large frees", "Overview"}) {
    EXPECT_THAT(finding_on(topic, cases(1)).sentence, IsEmpty());
  }
}

TEST(Findings, RestOnNoFailedCase) {
  CaseResult failed = release("direct", 5e7, 5e7);
  failed.status = Status::error;
  EXPECT_THAT(finding_on("Large frees", {failed}).sentence, IsEmpty());
}

TEST(Findings, TakeACaseFromTheLatestRunThatHasIt) {
  const Finding finding = finding_on("Large frees", {run_of("one", {release("direct", 1e7, 1e7)}),
                                                     run_of("one", {release("direct", 5e7, 5e7)}), run_of("one", {})});
  EXPECT_THAT(finding.sentence, HasSubstr("waits 50.0 ms"));
}

TEST(Findings, AdviseTheCureThatWasMeasuredWithItsPrice) {
  const CaseResult direct = release("direct", 5e7, 5e7);
  const Finding purged =
      finding_on("Large frees", {direct, release("lazy", 1e6, 5e4, 0), release("purge_first", 8e7, 5e5)});
  EXPECT_THAT(purged.sentence, HasSubstr("waits 50.0 ms with a plain free, and 500 us with purge_first."));
  EXPECT_THAT(whole(purged), HasSubstr("the caller's wait: 80.0 ms, against 50.0 ms."));
  EXPECT_THAT(whole(purged), HasSubstr("vmcost exec --allocator glibc:release=purge_first -- COMMAND"));
  EXPECT_THAT(whole(purged), Not(HasSubstr("deferred")));
  EXPECT_EQ(code(purged), COMPILED(vmcost::MemoryResource memory({.strategy = vmcost::Strategy::purge_first});));

  const Finding deferred =
      finding_on("Large frees", {direct, release("purge_first", 5e7, 4e7), release("deferred", 1e4, 5e5)});
  EXPECT_THAT(whole(deferred), HasSubstr("glibc:release=deferred"));
  EXPECT_EQ(code(deferred), COMPILED(vmcost::MemoryResource memory({.strategy = vmcost::Strategy::deferred});));
}

TEST(Findings, AdviseNothingThatWasNotMeasuredOrDidNotWork) {
  const CaseResult direct = release("direct", 5e7, 5e7);
  EXPECT_THAT(finding_on("Large frees", {direct}).advice, IsEmpty());
  EXPECT_THAT(finding_on("Large frees", {direct, release("purge_first", 5e7, 4e7)}).advice, IsEmpty());
  EXPECT_THAT(finding_on("Large frees", {direct, release("purge_first", 5e7, 1e5, 0.2)}).advice, IsEmpty());
}

TEST(Findings, OfferOnlyAPreloadThatWouldTakeEffect) {
  const std::vector cases{release("direct", 5e7, 5e7), release("purge_first", 5e7, 1e5)};
  EXPECT_THAT(whole(finding_on("Large frees", {as(cases[0], "1GiB", "8MiB"), as(cases[1], "1GiB", "8MiB")})),
              HasSubstr(":release_above=8MiB"));
  EXPECT_THAT(whole(finding_on("Large frees", {run_of("glibc:release=deferred", cases)})),
              Not(HasSubstr("vmcost exec")));
}

TEST(Findings, TakeTheAllocatorThatHasTheStallToCure) {
  const CaseResult cure = release("purge_first", 5e7, 1e5);
  EXPECT_THAT(finding_on("Large frees", {run_of("gentle", {release("direct", 5e7, 1e5), cure}),
                                         run_of("harsh", {release("direct", 5e7, 5e7), cure})})
                  .sentence,
              testing::StartsWith("While harsh frees"));
}

TEST(Findings, PreferConcurrentFrees) {
  const CaseResult direct = release("direct", 5e7, 5e7);
  EXPECT_THAT(finding_on(by_allocator, {direct, as(as(direct, "threads:1", "threads:2"), "1GiB", "32MiB")}).sentence,
              testing::StartsWith("Freeing 32 MiB on each of 2 threads"));
}

TEST(Findings, SayWhatThePausesOfAPurgeAreWorth) {
  const Finding finding =
      finding_on("Large frees", {release("direct", 5e7, 5e7), release("purge_first", 8e7, 1e6),
                                 as(release("purge_first", 5e7, 2e7), "threads:1", "threads:1/pace:off")});
  EXPECT_THAT(whole(finding), ContainsRegex("with no pauses in it +20.0 ms"));
}

CaseResult faulting(std::string_view strategy, double stall, std::optional<double> mapper_wait) {
  CaseResult entry = as(release(strategy, 5e7, stall), "bystander:mmap", "bystander:fault_only");
  entry.name += mapper_wait ? "/mapper:on" : "";
  return mapper_wait ? with_rounds(entry, "mapper_stall_ns", about(*mapper_wait)) : entry;
}

TEST(Findings, ShowAConvoyBesideItsControlAndItsRemedy) {
  const Finding finding = finding_on(
      "Convoys", {faulting("direct", 6e4, {}), faulting("direct", 4e7, 5e7), faulting("purge_first", 1e6, 1e6)});
  EXPECT_THAT(finding.sentence, HasSubstr("waits 40.0 ms behind a queued mmap, and 60.0 us with none queued."));
  EXPECT_THAT(whole(finding), ContainsRegex("with purge_first +1.00 ms"));
  EXPECT_THAT(whole(finding), HasSubstr("glibc:release=purge_first"));
  EXPECT_THAT(finding_on("Convoys", {faulting("direct", 4e7, {}), faulting("direct", 4e7, 5e7)}).sentence,
              HasSubstr("about the same"));
}

TEST(Findings, GiveAFilesStallWithItsCure) {
  const auto file = [](std::string_view strategy, double stall) {
    CaseResult entry = as(release(strategy, 3e7, stall), "source:heap", "source:file");
    entry.metrics.erase("returned_ratio");
    return entry;
  };
  const Finding finding = finding_on("File mappings", {file("direct", 3e7), file("purge_first", 2e5)});
  EXPECT_THAT(finding.sentence, HasSubstr("30.0 ms with munmap, and 200 us with purge_first."));
  EXPECT_THAT(whole(finding), HasSubstr("vmcost exec"));
}

TEST(Findings, NameWhoseForcedPurgeStallsAndWhatEachReturned) {
  const auto purge = [](double stall, double returned) {
    CaseResult entry = release("direct", 2e7, stall, returned);
    entry.name = "release/purge/bystander:malloc/size:64MiB";
    return entry;
  };
  const Finding finding =
      finding_on("Forced purges", {run_of("one", {purge(5e4, 0.4)}), run_of("two", {purge(2e7, 1)})});
  EXPECT_THAT(finding.sentence, HasSubstr("another thread's malloc waiting 50.0 us under one, and 20.0 ms under two."));
  EXPECT_THAT(whole(finding), ContainsRegex("under one .* 20.0 ms +40%\n"));
}

TEST(Findings, SetFirstWritesBesideTheirControl) {
  const auto writes = [](std::string_view memory, std::string_view pages, double all, double worst) {
    return measured(fmt::format("pretouch/first_use/memory:{}/pages:{}/size:8MiB", memory, pages),
                    {{"real_time", about(all)},
                     {"max_ns", about(worst)},
                     {"p99_ns", about(worst / 10)},
                     {"faults", about(4, 0)},
                     {"gained_bytes", about(8 << 20, 0)}});
  };
  const Finding finding = finding_on(
      "First use",
      {writes("fresh", "small", 4e6, 2e4), writes("fresh", "huge", 1e6, 3e5), writes("pretouched", "small", 6e4, 400)});
  EXPECT_THAT(finding.sentence, HasSubstr("takes 4.00 ms in fresh memory, and 60.0 us after a pretouch."));
  EXPECT_THAT(whole(finding), ContainsRegex("in fresh huge pages .* 300 us +8.00 MiB"));
  EXPECT_EQ(code(finding), COMPILED(vmcost::pretouch(bytes);));
}

TEST(Findings, JudgeReuseOnlyWhereEachThreadHadACpu) {
  const auto cycle = [](std::string_view strategy, std::string_view threads, double time) {
    return measured(
        fmt::format("release/reuse/source:mmap/strategy:{}/free_on:same/siblings:0/size:32MiB{}", strategy, threads),
        {{"real_time", about(time)}, {"faults", about(8192, 0)}, {"tlb_shootdowns", about(3, 0)}});
  };
  const Finding finding =
      finding_on("Sharing an address space",
                 {cycle("direct", "", 1e7), cycle("direct", "/threads:2", 2e7), cycle("pool", "/threads:2", 1e5),
                  with_rounds(cycle("direct", "/threads:8", 9e7), "oversubscribed", about(1, 0))});
  EXPECT_THAT(finding.sentence, HasSubstr("takes each thread 20.0 ms on 2 threads, and 10.0 ms on 1 thread."));
  EXPECT_EQ(
      code(finding),
      COMPILED(vmcost::MemoryResource memory({.source = vmcost::Source::mmap, .strategy = vmcost::Strategy::pool});));
}

CaseResult touch(std::string_view method, int threads, double time, double backed = 1) {
  return measured(
      fmt::format("pretouch/touch/source:mmap/method:{}/pages:small/size:64MiB/threads:{}", method, threads),
      {{"real_time", about(time)}, {"backed_ratio", about(backed, 0)}, {"first_write_ns", about(4e7)}});
}

TEST(Findings, CreditOnlyAPretouchThatBacksFreshMemory) {
  const Finding finding =
      finding_on("Pretouch", {touch("read", 1, 1e6, 0), touch("store", 1, 3e7), touch("populate_write", 1, 1e7),
                              with_rounds(touch("auto", 1, 1e5), "prebacked_ratio", {1})});
  EXPECT_EQ(finding.sentence,
            "Backing 64 MiB takes 30.0 ms with a store to each page, and 10.0 ms with populate_write.");
  EXPECT_THAT(whole(finding), ContainsRegex("with a read of each page .* does not back it +0%"));
}

TEST(Findings, AgreeWithVerdictsOnWhatWasAlreadyBacked) {
  for (const std::vector<double>& shares : {std::vector{0.0, 0.0, 0.2, 0.0, 0.0}, about(0.2, 0), about(0.01, 0)}) {
    const CaseResult entry = with_rounds(touch("store", 1, 3e7), "prebacked_ratio", shares);
    EXPECT_EQ(finding_on("Pretouch", {entry}).sentence.empty(), shares[2] > 0.05);
    EXPECT_EQ(holds(schema::prebacked, entry), shares[2] > 0.05);
  }
}

TEST(Findings, AdviseThePretouchThatSparesOtherThreadsWithItsPrice) {
  const auto watched = [](std::string_view method, double time, double stall) {
    CaseResult entry =
        with_rounds(with_rounds(touch(method, 1, time), "stall_max_ns", about(stall)), "idle_stall_max_ns", about(5e4));
    entry.name += "/bystander:mmap";
    return entry;
  };
  const Finding finding =
      finding_on("Pretouch beside other threads", {watched("auto", 2e7, 1e6), watched("populate_write", 1e7, 9e6)});
  EXPECT_THAT(finding.sentence, HasSubstr("waits 9.00 ms with populate_write, and 1.00 ms with auto."));
  EXPECT_THAT(whole(finding), HasSubstr("its time: 20.0 ms, against 10.0 ms."));
  EXPECT_EQ(code(finding), COMPILED(vmcost::pretouch(bytes, vmcost::Pretouch::automatic, 1);));
}

CaseResult race(const std::string& name, const std::string& faults, double count, double conclusive = 1) {
  return measured(name, {{"real_time", about(100)},
                         {"trials", about(1000, 0)},
                         {faults, {0, 0, count, 0, 0}},
                         {"conclusive", about(conclusive, 0)}});
}

CaseResult litmus(const std::string& method, double violations, double conclusive = 1) {
  return race("fence/litmus/method:" + method, "violations", violations, conclusive);
}

TEST(Findings, CallAFenceSoundOnlyOnConclusiveTrials) {
  const Finding finding =
      finding_on("Fences", {litmus("local", 7), litmus("private_expedited", 0), litmus("global", 0, 0)});
  EXPECT_THAT(finding.sentence, testing::EndsWith("with local, but in no trial with private_expedited."));
  EXPECT_THAT(whole(finding), ContainsRegex("local +7 +5000 .*\n +global +0 +5000 +too few trials"));
  EXPECT_EQ(code(finding), COMPILED(vmcost::AsymmetricFence fence;));
  EXPECT_THAT(finding_on("Fences", {litmus("private_expedited", 0, 0)}).advice, IsEmpty());
}

TEST(Findings, DoNotPassAFenceThatIsKnownToBeUnsound) {
  const Finding finding = finding_on("Fences", {with_rounds(litmus("mprotect", 0), "sound", {0})});
  EXPECT_THAT(finding.sentence, HasSubstr("prove nothing"));
  EXPECT_THAT(whole(finding), HasSubstr("known to be unsound"));
}

TEST(Findings, OneViolationCondemnsAFenceThoughALaterRoundCrashed) {
  CaseResult crashed = litmus("mprotect", 1);
  crashed.status = Status::error;
  const Findings findings =
      findings_from({run_of("one", {release("direct", 5e7, 5e7), litmus("mprotect", 0)}), run_of("two", {crashed})});
  EXPECT_THAT(std::get<Finding>(findings.all.front()).sentence,
              HasSubstr("with mprotect, which should have prevented that"));
  EXPECT_THAT(to_terminal(findings.brief), ContainsRegex("\n! .* with mprotect"));
}

TEST(Findings, CountTrialsThatRunsShareOnce) {
  std::vector runs{run_of("one", {litmus("local", 7)}), run_of("two", {litmus("local", 7)})};
  EXPECT_THAT(whole(finding_on("Fences", runs)), ContainsRegex("local +14 +10k"));
  runs.back().context.set(shared_key, "one");
  EXPECT_THAT(whole(finding_on("Fences", runs)), ContainsRegex("local +7 +5000"));
}

TEST(Findings, RoundsThatAreEachTooShortMayConvinceTogether) {
  const auto with_events = [](double each) {
    return whole(finding_on("Fences", {with_rounds(litmus("signal", 0, 0), "control_events", about(each, 0))}));
  };
  EXPECT_THAT(with_events(2), HasSubstr("passed"));
  EXPECT_THAT(with_events(0.5), HasSubstr("too few trials"));
}

TEST(Findings, QuoteNoFenceCostWithoutARunningPeer) {
  const auto cost = [](std::string_view peers, double time) {
    return measured(fmt::format("fence/cost/method:private_expedited/{}/threads:1", peers),
                    {{"real_time", about(time)}});
  };
  const Finding finding = finding_on("The cost of a fence",
                                     {cost("peers:0/peer_state:running", 111), cost("peers:1/peer_state:sleeping", 222),
                                      cost("peers:1/peer_state:running", 333)});
  EXPECT_THAT(finding.sentence, HasSubstr("takes 333 ns"));
}

TEST(Findings, RecommendTheGlobalBarrierIfItIsCheaperAndSafe) {
  const auto cards = [](double conclusive) {
    return finding_on(
        "The cost of a card mark",
        {race("fence/card_race/barrier:conditional_global", "lost_updates", 0, conclusive),
         measured("fence/card_mark/barrier:conditional_global/batch:1024", {{"real_time", about(2)}}),
         measured("fence/card_mark/barrier:conditional_storeload/batch:1024", {{"real_time", about(20)}})});
  };
  EXPECT_EQ(code(cards(1)), COMPILED(vmcost::CardTable<vmcost::WriteBarrier::conditional_global> cards(heap);));
  EXPECT_THAT(code(cards(0)), IsEmpty());
}

TEST(Findings, ExplainTheFreeze) {
  const auto freeze = [](std::string_view state, double stall) {
    CaseResult entry = release("direct", 5e7, stall);
    entry.name =
        fmt::format("handshake/freeze/release_state:{}/source:heap/strategy:direct/size:1GiB/threads:1", state);
    return entry;
  };
  EXPECT_EQ(code(finding_on("Safepoints", {freeze("managed", 5e7), freeze("native", 1e5)})),
            COMPILED(vmcost::StateScope native(thread, vmcost::ThreadState::native);));
  EXPECT_THAT(finding_on("Safepoints", {freeze("managed", 5e4), freeze("native", 5e4)}).advice, IsEmpty());
}

TEST(Findings, RecommendDeferringOnlyOnConclusiveTrials) {
  const auto suspend = [](double violations) {
    return finding_on("Suspension",
                      {race("handshake/suspend/critical:ignored/hold:1ms", "violations", violations),
                       race("handshake/suspend/critical:deferred/hold:1ms", "violations", 0, violations > 0 ? 1 : 0)});
  };
  EXPECT_EQ(code(suspend(9)), COMPILED(vmcost::CriticalRegion region(thread);));
  EXPECT_THAT(suspend(0).advice, IsEmpty());
}

TEST(Findings, OfOtherBenchmarksSayWhenTheNoiseIsUnknown) {
  const Finding finding =
      finding_on("Overview", {measured("BM_a", {{"real_time", {10}}}), measured("BM_b", {{"real_time", {2e6}}})});
  EXPECT_THAT(finding.sentence, HasSubstr("from 10.0 ns for BM_a to 2.00 ms for BM_b"));
  EXPECT_THAT(whole(finding), HasSubstr("the noise is unknown"));
}

TEST(Findings, AUsersLabelStaysTextAndFillsNoSlot) {
  const std::string text =
      whole(finding_on("Large frees", {run_of("a\x1b[2J\n{size}", {release("direct", 5e7, 5e7)})}));
  EXPECT_THAT(text, HasSubstr(R"(a\x1b[2J\x0a{size})"));
}

}  // namespace
}  // namespace vmcost::tool
