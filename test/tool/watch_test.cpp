#include <algorithm>
#include <chrono>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include <gmock/gmock.h>

#include "kit/scratch_dir.hpp"
#include "preload/watch/longest.hpp"
#include "support/exit_code.hpp"
#include "text/writers.hpp"
#include "tool/watch/blame.hpp"
#include "tool/watch/cure.hpp"
#include "tool/watch/observation_file.hpp"
#include "tool/watch/places.hpp"
#include "tool/watch/read_record.hpp"
#include "tool/watch/shared_record.hpp"
#include "tool/watch/summary.hpp"

namespace vmcost::watch {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30;

Call call(const std::string& name, std::uint64_t bytes, Duration start, Duration duration, Duration cpu_time) {
  return {name, bytes, start, duration, cpu_time, 0, "worker", "glibc", {name + "_site()", "main"}};
}

Stall lock_stall(Duration start, Duration length) {
  return {.start = start, .length = length, .waited_for = Wait::lock};
}

Observation blamed(std::vector<Stall> stalls, std::vector<Call> calls) {
  Observation seen{{"./app", "two words"}, "", "exited with code 0", 1s, 2ms, 1, 1, std::move(stalls),
                   std::move(calls)};
  assign_blame(seen);
  return seen;
}

std::string cause_of(const Stall& stall, std::vector<Call> calls) {
  const auto cause = blamed({stall}, std::move(calls)).stalls[0].cause;
  return cause ? cause->name : "none";
}

Observation one_stall(const Call& cause) { return blamed({lock_stall(cause.start, cause.duration)}, {cause}); }

std::string summary(const Observation& seen) { return to_terminal({finding_of(seen)}); }

/// The sides of the `ab` line, or else the last words of advice.
std::string advised(const Observation& seen) {
  const std::vector<Snippet> advice = advice_for(seen);
  if (advice.empty() || advice.back().code.empty()) {
    return advice.empty() ? "" : advice.back().lead;
  }
  const std::string line = advice.back().code.substr(std::string("vmcost ab --allocator ").size());
  return line.substr(0, line.find(' '));
}

TEST(Blame, GoesToTheCallThatWorkedAndNotToThoseThatWaited) {
  const Call sleeper = call("mprotect", gibibyte, 10ms, 51ms, 20us);
  const Call spinner = call("mmap", 4096, 10ms, 52ms, 52ms);
  const Observation seen =
      blamed({lock_stall(11ms, 49ms)}, {sleeper, spinner, call("fork", gibibyte, 10ms, 50ms, 50ms)});
  EXPECT_EQ(seen.stalls[0].cause->name, "fork");
  EXPECT_EQ(seen.calls[0].stall, 49ms);
  EXPECT_EQ(cause_of(lock_stall(11ms, 49ms), {sleeper, spinner}), "none");
}

TEST(Blame, PrefersTheCallThatEndsWithTheStallToALongerOneAroundIt) {
  EXPECT_EQ(cause_of(lock_stall(31ms, 19ms),
                     {call("madvise", 4 * gibibyte, 0ms, 200ms, 200ms), call("munmap", gibibyte, 30ms, 20ms, 20ms)}),
            "munmap");
}

TEST(Blame, SparesALongCallThatWentOnWellAfterAShortStall) {
  const Call purge = call("free", gibibyte, 0ms, 100ms, 100ms);
  EXPECT_EQ(cause_of(lock_stall(40ms, 4ms), {purge}), "none");
  EXPECT_EQ(cause_of(lock_stall(96ms, 4ms), {purge}), "free");
  // It took the lock again and again.
  const Observation seen = blamed({lock_stall(1ms, 30ms), lock_stall(32ms, 30ms), lock_stall(63ms, 20ms)}, {purge});
  EXPECT_TRUE(std::ranges::all_of(seen.stalls, [](const Stall& stall) { return stall.cause.has_value(); }));
}

TEST(Blame, HoldsWhenManyFreesQueueOrTheHolderIsShortOfACpu) {
  std::vector<Call> queue;
  for (int i = 1; i <= 40; ++i) {
    queue.push_back(call("free", gibibyte, 0ms, i * 50ms, 50ms));
  }
  EXPECT_EQ(cause_of(lock_stall(1ms, 1999ms), queue), "free");
  EXPECT_EQ(cause_of(lock_stall(1ms, 39ms), {call("free", gibibyte / 8, 0ms, 40ms, 4ms)}), "free");
}

TEST(Blame, NeedsAWaitForALockInTheSameProcessThatTheCallCovers) {
  Call release = call("free", gibibyte, 0ms, 50ms, 50ms);
  EXPECT_EQ(cause_of({.start = 1ms, .length = 49ms, .cpu_wait = 49ms, .waited_for = Wait::cpu}, {release}), "none");
  EXPECT_EQ(cause_of({.start = 1ms, .length = 49ms, .waited_for = Wait::unknown}, {release}), "none");
  EXPECT_EQ(cause_of(lock_stall(45ms, 50ms), {release}), "none");
  release.process = 2;
  EXPECT_EQ(cause_of(lock_stall(1ms, 49ms), {release}), "none");
}

TEST(Longest, KeepsTheLongestOfManyThreadsAndCountsAll) {
  std::vector<int> lengths(4000);
  std::iota(lengths.begin(), lengths.end(), 1);
  std::ranges::shuffle(lengths, std::mt19937(1));
  const auto table = std::make_unique<Longest<int, 64>>();
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (std::size_t first = 0; first < 4; ++first) {
      threads.emplace_back([&, first] {
        for (std::size_t i = first; i < lengths.size(); i += 4) {
          table->offer(Duration(lengths[i]), [&](int& place) { place = lengths[i]; });
        }
      });
    }
  }
  std::vector<int> kept;
  EXPECT_EQ(table->for_each([&](int length) { kept.push_back(length); }), 4000 - 64);
  EXPECT_EQ(kept.size(), 64);
  for (int length = 4000; length > 4000 - 60; --length) {
    EXPECT_THAT(kept, testing::Contains(length));
  }
}

TEST(Longest, LosesOnlyThePlaceOfAWriterThatNeverFinished) {
  Longest<int, 2> table{};
  EXPECT_ANY_THROW(table.offer(9ns, [](int& /*place*/) { throw std::exception(); }));
  for (const int length : {1, 3, 2}) {
    table.offer(Duration(length), [&](int& place) { place = length; });
  }
  std::vector<int> kept;
  table.for_each([&](int length) { kept.push_back(length); });
  EXPECT_THAT(kept, ElementsAre(3));
}

TEST(WatchRecord, CountsWhatItDropsAndLetsNoWaitForACpuPushOutAStall) {
  const SharedRecord record(2ms);
  for (int i = 1; i <= 2000; ++i) {
    record->lock_stalls.offer(i * 1ms, [&](LateRound& round) { round = {1, 0s, i * 1ms, i * 1ms, 0s}; });
    record->other_stalls.offer(10s, [&](LateRound& round) { round = {1, 0s, 10s, 0s, 10s}; });
  }
  Observation seen = read_record(*record, 0s);
  assign_blame(seen);
  EXPECT_EQ(seen.stalls.front().length, 2s);
  EXPECT_EQ(seen.stalls.back().waited_for, Wait::cpu);
  EXPECT_EQ(seen.stalls.size(), 1024 + 256);
  EXPECT_THAT(finding_of(seen).notes, testing::Contains(HasSubstr("left out 2720.")));
}

TEST(WatchRecord, IsReadSafelyAfterTheProgramWroteOverIt) {
  const SharedRecord record(2ms);
  record->working_calls.offer(1ms, [](SlowCall& slow) {
    slow.name = {'f', 'r', 'e', 'e'};
    slow.bytes = slow.release_above = 1;
    slow.hindrance = preload::Hindrance{200};
    slow.thread_name.fill('x');
    slow.depth = 1000;
    slow.stack.fill({.module = 5000});
  });
  const Observation seen = read_record(*record, 0s);
  EXPECT_EQ(seen.calls.at(0).thread, std::string(16, 'x'));
  EXPECT_EQ(seen.calls.at(0).stack.size(), 32);
}

TEST(WatchSummary, GroupsRepeatsAndListsASlowCallThatHeldNoLock) {
  const Finding finding =
      finding_of(blamed({lock_stall(1ms, 29ms), lock_stall(101ms, 49ms)},
                        {call("free", gibibyte / 2, 0ms, 30ms, 30ms), call("free", gibibyte, 100ms, 50ms, 50ms),
                         call("madvise", gibibyte, 200ms, 90ms, 90ms)}));
  EXPECT_EQ(finding.sentence, "Other threads were held up 2 times, for up to 49.0 ms.");
  EXPECT_THAT(
      finding.table.rows,
      ElementsAre(ElementsAre("49.0 ms", "50.0 ms", "2", "free of 1.00 GiB", "worker", "free_site, from main"),
                  ElementsAre("-", "90.0 ms", "1", "madvise of 1.00 GiB", "worker", "madvise_site, from main")));
  EXPECT_THAT(to_terminal({finding}), testing::EndsWith(" -- ./app 'two words'\n"));
}

TEST(WatchSummary, DoesNotClearACallThatMayHaveHeldTheAllocatorsLock) {
  Call purge = call("madvise", gibibyte, 0ms, 30ms, 30ms);
  EXPECT_EQ(finding_of(blamed({}, {purge})).sentence, "No wait of 2.00 ms or more for the mmap lock was seen.");
  purge.by_allocator = true;
  for (Call slow : {purge, call("malloc_trim", gibibyte, 0ms, 30ms, 30ms), call("free", 64, 0ms, 30ms, 30ms)}) {
    EXPECT_THAT(finding_of(blamed({}, {slow})).sentence, HasSubstr("30.0 ms may have held up threads"));
    slow.one_thread = true;
    EXPECT_THAT(finding_of(blamed({}, {slow})).sentence, Not(HasSubstr("may have held")));
  }
}

TEST(WatchSummary, GivesThePageNoFolderAndNoArgument) {
  Call cause = call("free", gibibyte, 0ms, 50ms, 50ms);
  cause.allocator = "/home/some one/liballoc.so";
  cause.stack = {"run<(lambda at /home/some one/app.cpp:3:1)>()", "Ratio::operator/(int)"};
  Observation seen = one_stall(cause);
  seen.command = {"/home/some one/app", "--host=db7"};
  seen.unseen = {"Because /home/some one/tool is static, it ran unwatched."};
  EXPECT_THAT(to_html(page_of(seen, "seen.json")),
              AllOf(Not(testing::ContainsRegex("home|some one|db7")), HasSubstr("Stalls of app (seen.json)"),
                    HasSubstr("Because tool is static"), HasSubstr("Ratio::operator/"), HasSubstr("liballoc.so,")));
}

TEST(WatchSummary, SaysThatAWaitWasForACpu) {
  EXPECT_THAT(summary(blamed({{.length = 8ms, .cpu_wait = 8ms, .waited_for = Wait::cpu}}, {})),
              AllOf(HasSubstr("waited for a CPU once, for 8.00 ms"), Not(HasSubstr("were held up"))));
}

TEST(WatchSummary, GivesNoExactCountOfWhatWasPartlyDropped) {
  Observation seen = blamed({lock_stall(0ms, 5ms), {.length = 8ms, .cpu_wait = 8ms, .waited_for = Wait::cpu}}, {});
  seen.dropped_waits = 7;
  EXPECT_THAT(summary(seen), AllOf(HasSubstr("held up once"), HasSubstr("for a CPU at least once")));
  seen.dropped_stalls = 1;
  EXPECT_THAT(summary(seen), HasSubstr("held up at least once"));
}

TEST(WatchSummary, OffersNoCureForAQuickCallThatLostItsCpu) {
  EXPECT_THAT(summary(blamed({}, {call("fork", 2 << 20, 0ms, 8ms, 500us)})),
              AllOf(HasSubstr("kept waiting longest: 8.00 ms"), Not(HasSubstr("vmcost ab"))));
}

TEST(WatchSummary, FitsOneScreenAndObeysNoNameFromTheProgram) {
  std::vector<Stall> stalls;
  std::vector<Call> calls;
  for (int i = 0; i < 200; ++i) {
    calls.push_back(call("free", gibibyte, i * 100ms, 50ms, 50ms));
    calls.back().thread = "\x1b[2J\n\xff";
    calls.back().stack.assign(32, "\x1b]0;" + std::to_string(i) + std::string(500, 'f'));
    stalls.push_back(lock_stall((i % 2 == 0 ? i * 100ms : 100s) + 1ms, 49ms));
  }
  const std::string text = summary(blamed(stalls, calls));
  EXPECT_LE(std::ranges::count(text, '\n'), 30);
  EXPECT_THAT(text, AllOf(Not(HasSubstr("\x1b")), HasSubstr("195 more places")));
}

TEST(WatchSummary, ShortensNamesAndSkipsTheStandardLibrary) {
  const Call release{.stack = {"std::allocator<char>::deallocate(char*, unsigned long)",
                               "void std::_Destroy<Row*>(Row*, Row*)",
                               "void db::(anonymous namespace)::Table<std::pair<int, int> >::drop<int>(int) const",
                               "db::Log::operator<<(int)", "serve()::{lambda()#1}::operator()() const", "app+0x12",
                               "__libc_start_main"}};
  EXPECT_THAT(brief_stack(release),
              ElementsAre("db::Table::drop", "db::Log::operator<<", "serve::{lambda#1}::operator()", "app+0x12"));
}

TEST(WatchCure, SuitsTheCallAndTheAllocatorInUse) {
  const auto sides = [](const std::string& name, std::uint64_t bytes, const std::string& allocator) {
    Call cause = call(name, bytes, 0ms, 5ms, 5ms);
    cause.allocator = allocator;
    return advised(one_stall(cause));
  };
  EXPECT_EQ(sides("munmap", gibibyte, "mimalloc"), "mimalloc,mimalloc:release=deferred");
  EXPECT_EQ(sides("free", 24 << 20, "glibc"), "glibc,glibc:release=deferred:release_above=8MiB");
  EXPECT_EQ(sides("fork", gibibyte, "jemalloc"), "jemalloc,jemalloc:thp=always");
  EXPECT_EQ(sides("fork", gibibyte, "glibc:arena_max=1"), "glibc:arena_max=1,glibc:arena_max=1:hugetlb=1");
  EXPECT_EQ(sides("fork", gibibyte, "mimalloc"), "mimalloc,jemalloc:thp=always");
  EXPECT_EQ(sides("fork", gibibyte, "jemalloc:thp=always"), "");
  EXPECT_EQ(sides("free", gibibyte, "/usr/lib/libvmcost-preload.so"), "");
  EXPECT_EQ(sides("realloc", gibibyte, "glibc"), "");
  EXPECT_EQ(advised(blamed({lock_stall(0ms, 5ms)}, {})), "");
}

TEST(WatchCure, IsNoAllocatorForACallThatTheProgramMakesItself) {
  for (const std::string name : {"mmap", "mprotect", "mremap", "madvise", "mlock", "malloc_trim"}) {
    EXPECT_THAT(advised(one_stall(call(name, gibibyte, 0ms, 5ms, 5ms))), testing::ContainsRegex(" itself[.,]")) << name;
  }
}

TEST(WatchCure, KeepsTheMemoryThatIsFilledAgainButNotThatOfATeardown) {
  const auto sides = [](std::uint64_t bytes, Duration second_start, const char* allocator, bool one_thread) {
    Observation seen = blamed({}, {call("free", bytes, 0ms, 5ms, 5ms), call("free", bytes, second_start, 5ms, 5ms)});
    seen.allocator = allocator;
    seen.bystanders = one_thread ? 0 : 1;
    return advised(seen);
  };
  EXPECT_EQ(sides(gibibyte, 50ms, "", true), "glibc,glibc:trim_threshold=-1:mmap_max=0");
  EXPECT_EQ(sides(gibibyte, 50ms, "jemalloc", true), "jemalloc,jemalloc:dirty_decay_ms=-1");
  EXPECT_EQ(sides(gibibyte, 6ms, "", true), "");
  EXPECT_EQ(sides(gibibyte, 50ms, "glibc:trim_threshold=-1", true), "");
  EXPECT_EQ(sides(48, 50ms, "", false), "glibc,glibc:trim_threshold=-1:mmap_max=0:top_pad=67108864");
  EXPECT_EQ(sides(gibibyte, 50ms, "", false),
            "glibc,glibc:trim_threshold=-1:mmap_max=0:arena_max=1,glibc:release=deferred");
}

TEST(WatchCure, StatesItsPriceAndLetsTheProgramsFigureDecide) {
  EXPECT_THAT(summary(one_stall(call("free", gibibyte, 0ms, 50ms, 50ms))),
              testing::ContainsRegex("more CPU.*release=deferred --figure .*release=deferred --metric "));
}

TEST(WatchFile, IsReadAsItWasWritten) {
  Observation seen =
      blamed({lock_stall(1ms, 49ms), {.start = 70ms, .length = 4ms, .cpu_wait = 3ms, .waited_for = Wait::cpu}},
             {call("free", gibibyte, 0ms, 50ms, 40ms)});
  seen.calls.push_back({.name = "free", .thread = "cut in a lett\xc3"});
  seen.calls.push_back({.by_allocator = true, .one_thread = true, .has_release = true, .release_stood_aside = "why"});
  seen.unseen = {"Something."};
  const std::string text = to_json(seen);
  const test::ScratchDir scratch;
  EXPECT_EQ(to_json(read_observation(scratch.write("seen.json", text)).value()), text);
  EXPECT_EQ(to_json(read_observation(scratch.write("marked.json", "\uFEFF" + text)).value()), text);
  EXPECT_THAT(text, AllOf(HasSubstr("\"bytes\": null"), HasSubstr("\"cause\": null"), HasSubstr("lett\uFFFD")));
}

TEST(WatchFile, OfAnotherKindIsPassedOverAndADamagedOneRefused) {
  const test::ScratchDir scratch;
  const auto read = [&](const char* text) { return read_observation(scratch.write("seen.json", text)); };
  EXPECT_FALSE(read(R"({"benchmarks": []})"));
  EXPECT_TRUE(read(R"({"vmcost_watch_format": "1", "stalls": [], "calls": []})"));
  const auto expect_refusal = [&](const std::string& rest, const char* message) {
    const std::string text = R"({"calls": [], "vmcost_watch_format": )" + rest;
    EXPECT_THAT([&] { read(text.c_str()); }, testing::ThrowsMessage<support::InputError>(HasSubstr(message)));
  };
  expect_refusal(R"("2", "stalls": []})", "newer");
  expect_refusal(R"("1", "stalls": [{"start_)", "seen.json: ");
  expect_refusal(R"("1", "stalls": 3})", R"("stalls" is 3)");
  expect_refusal(R"("1", "stalls": [7]})", R"("start_ns" is missing)");
  expect_refusal(R"("1", "stalls": [{"start_ns": 0, "stall_ns": -1}]})", R"("stall_ns" is -1)");
  expect_refusal(R"("1", "stalls": [{"start_ns": 0, "stall_ns": 1, "waited_for": "CPU"}]})", R"(is "CPU")");
}

}  // namespace
}  // namespace vmcost::watch
