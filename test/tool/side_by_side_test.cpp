#include "tool/views/side_by_side.hpp"

#include <gmock/gmock.h>

#include "support/text.hpp"
#include "text/writers.hpp"
#include "tool/results/conditions.hpp"

namespace vmcost::tool {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class SideBySide : public testing::Test {
 protected:
  void use_allocators(const std::vector<std::string>& labels) {
    for (const std::string& label : labels) {
      runs.emplace_back().context.set("allocator_label", label);
    }
  }

  /// Gives every run the same rounds.
  void add(const std::string& axes, const std::map<std::string, std::vector<double>>& metrics) {
    CaseResult result{.name = "release/stall/" + axes};
    for (const auto& [metric, rounds] : metrics) {
      result.metrics[metric].values = rounds;
    }
    cases.push_back({.name = result.name, .question = "release/stall"});
    for (tool::Run& run : runs) {
      run.cases.push_back(result);
    }
  }

  void add_releases() {
    for (const char* axes :
         {"strategy:direct/bystander:mmap/size:64MiB", "strategy:sliced_unmap/bystander:mmap/size:64MiB",
          "strategy:lazy/bystander:compute/size:64MiB", "strategy:direct/bystander:none/size:256MiB"}) {
      add(std::string(axes) + "/threads:1",
          {{"real_time", {1e6, 2.5e6, 9e9}}, {"stall_max_ns", {1234}}, {"returned_ratio", {1}}});
    }
  }

  std::string text() const {
    const std::string shown = to_terminal(side_by_side({.questions = {question}, .cases = cases}, runs));
    for (const std::string& line : support::split(shown, '\n')) {
      EXPECT_LE(display_width(line), page_width) << shown;
    }
    return shown;
  }

  QuestionInfo question{.name = "release/stall",
                        .key_counters = {"stall_max_ns", "returned_ratio", "violations"},
                        .axes = {{"strategy"}, {"bystander"}, {"size"}, {"threads"}}};
  std::vector<CaseInfo> cases;
  std::vector<tool::Run> runs;
};

TEST_F(SideBySide, ThreeAllocatorsShareALineWithStallAndMemoryBesideTheTime) {
  use_allocators({"glibc", "jemalloc", "mimalloc"});
  add_releases();
  EXPECT_THAT(text(), ContainsRegex("glibc +jemalloc +mimalloc\n"));
  EXPECT_THAT(text(), ContainsRegex("\nsize:64MiB  threads:1  .unless stated.\n"));
  EXPECT_THAT(text(), ContainsRegex("\nwith size:256MiB\n  direct +none( +2.50 ms +1.23 us +100%){3}\n"));
}

TEST_F(SideBySide, ManyAllocatorsContinueInAFurtherTable) {
  use_allocators({"a", "b", "c", "d", "e"});
  add_releases();
  EXPECT_THAT(text(), ContainsRegex(" a +b +c\n.* d +e\n.*\n  lazy +compute( +2.50 ms +1.23 us +100%){2}\n"));
}

TEST_F(SideBySide, AnAxisAtItsDefaultShowsOnlyBesideAnotherValue) {
  use_allocators({"a"});
  question.axes.push_back({.name = "slice", .default_value = "16MiB"});
  add("strategy:direct", {{"real_time", {5}}});
  EXPECT_THAT(text(), Not(HasSubstr("slice")));
  add("strategy:direct/slice:2MiB", {{"real_time", {5}}});
  EXPECT_THAT(text(), ContainsRegex("slice +time\n  2MiB [^\n]*\n  16MiB "));
}

TEST_F(SideBySide, AMarkIsExplainedOnceForAllQuestions) {
  use_allocators({"a"});
  add("strategy:direct", {{"real_time", {5}}, {"oversubscribed", {1}}});
  const std::string shown = to_terminal(side_by_side({.questions = {question, question}, .cases = cases}, runs));
  EXPECT_NE(shown.find("release/stall"), shown.rfind("release/stall"));
  EXPECT_THAT(shown, HasSubstr("more threads than CPUs"));
  EXPECT_EQ(shown.find("more threads than CPUs"), shown.rfind("more threads than CPUs"));
}

TEST_F(SideBySide, WhatWasNotMeasuredIsNeverANumber) {
  use_allocators({"a", "b", "c"});
  add("strategy:direct", {{"real_time", {5}}, {"stall_max_ns", {7}}});
  add("strategy:lazy", {{"real_time", {5}}});
  runs[1].cases[1].status = Status::skipped;
  runs[2].cases[1].status = Status::error;
  EXPECT_THAT(text(), ContainsRegex("lazy +5[.0]* ns +- +skipped +FAILED\n"));
}

TEST_F(SideBySide, TotalsAddUpAndDoubtfulRowsAreMarked) {
  use_allocators({"a"});
  add("strategy:direct", {{"real_time", {5, 5, 5}}, {"violations", {0, 0, 3}}, {"conclusive", {0, 1, 0}}});
  EXPECT_THAT(text(), ContainsRegex(" ns +3\n"));
  EXPECT_THAT(text(), Not(HasSubstr("too few trials")));
  add("strategy:lazy",
      {{"real_time", {5}}, {"violations", {0}}, {"conclusive", {0}}, {"oversubscribed", {1}}, {"sound", {0}}});
  EXPECT_THAT(text(), ContainsRegex("lazy +\\*!\\? .* 0\n"));
  EXPECT_THAT(text(), HasSubstr("too few trials"));
}

TEST_F(SideBySide, ARowIsMarkedIfOneAllocatorReusedBackedMemory) {
  use_allocators({"a", "b", "c"});
  add("strategy:direct", {{"real_time", {5}}, {"prebacked_ratio", {0.01}}});
  EXPECT_THAT(text(), Not(HasSubstr("already backed")));
  runs[1].cases[0].metrics["prebacked_ratio"].values = {1};
  EXPECT_THAT(text(), ContainsRegex("\n +\\+ +5[.0]* ns"));
  EXPECT_THAT(text(), HasSubstr("already backed"));
}

TEST_F(SideBySide, ARowIsMarkedIfOneAllocatorWasDisturbed) {
  use_allocators({"a", "b", "c"});
  add("strategy:direct", {{"real_time", {5, 5}}, {"disturbed", {0, 0}}});
  EXPECT_THAT(text(), Not(HasSubstr("~")));
  runs[1].cases[0].metrics["disturbed"].values = {1, 1};
  EXPECT_THAT(text(), ContainsRegex("\n +~ +5[.0]* ns"));
}

TEST_F(SideBySide, AQuestionThatWasWhollySkippedHasNoTable) {
  use_allocators({"a"});
  add("strategy:direct", {});
  runs[0].cases[0].status = Status::skipped;
  EXPECT_EQ(text(), "");
}

TEST_F(SideBySide, ShowsAMeasurementThatTheRunsShareOnce) {
  use_allocators({"glibc", "jemalloc"});
  runs.back().context.set(shared_key, "glibc");
  question.key_counters = {"violations"};
  add("strategy:direct", {{"real_time", {5, 6}}, {"violations", {300, 21}}});
  EXPECT_THAT(text(), ContainsRegex("5.50 ns +321\n"));
  EXPECT_THAT(text(), HasSubstr("measured once"));
  EXPECT_THAT(text(), Not(HasSubstr("jemalloc")));
}

}  // namespace
}  // namespace vmcost::tool
