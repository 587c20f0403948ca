#include <limits>

#include <gmock/gmock.h>

#include "kit/scratch_dir.hpp"
#include "support/exit_code.hpp"
#include "support/text.hpp"
#include "text/writers.hpp"
#include "tool/comparison/criteria.hpp"
#include "tool/comparison/file.hpp"
#include "tool/views/comparison_view.hpp"

namespace vmcost::tool {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr double infinity = std::numeric_limits<double>::infinity();

ComparisonSet trade() {
  const std::string name =
      "release/stall/source:heap/strategy:direct/bystander:mmap/pages:small/size:64MiB/threads:1/iterations:1/"
      "manual_time";
  return {
      .command = "ab",
      .confidence = 0.99,
      .threshold = 0.03,
      .notes = {"A note."},
      .comparisons = {
          {name, "real_time", "glibc", "jemalloc", Verdict::worse, 2.1, Interval{1.9, 2.3}, 2e6, 4.2e6, 20, 20},
          {name, "stall_max_ns", "glibc", "jemalloc", Verdict::better, 0.02, Interval{0.01, 0.04}, 2e6, 4e4, 20, 20},
          {name, "returned_ratio", "glibc", "jemalloc", Verdict::inconclusive, 1.01, Interval{0.935, 1.091}, 0.9, 0.91,
           20, 20},
          {"b", "faults", "glibc", "jemalloc", Verdict::worse, infinity, Interval{infinity, infinity}, 0, 9, 20, 20}}};
}

std::string comparisons_for_terminal(const ComparisonSet& set) { return to_terminal(describe(set)); }
std::string comparisons_as_markdown(const ComparisonSet& set) { return to_markdown(describe(set, false)); }

TEST(ComparisonOutput, GivesNoIntervalThatSaysNothing) {
  const Comparison small{
      .metric = "stall_max_ns", .ratio = 1, .interval = Interval{1, 1}, .baseline_value = 2e4, .candidate_value = 6e4};
  EXPECT_EQ(change_text(small), "negligible");
  EXPECT_EQ(interval_text(small), "");
  EXPECT_EQ(interval_text({.ratio = 1, .interval = Interval{1, 1}}), "");
  EXPECT_EQ(interval_text({.ratio = 22, .interval = Interval{21.9, 22.1}}), "");
  EXPECT_EQ(interval_text({.ratio = 1.9, .interval = Interval{1.71, infinity}}), "at least 1.71×");
}

std::string ranking_text(const std::string& metric, Verdict verdict) {
  CaseResult slow{.name = "job", .metrics = {{metric, {.values = {9e6}}}, {"peak_rss_bytes", {.values = {1e7}}}}};
  CaseResult quick{.name = "job", .metrics = {{metric, {.values = {2e6}}}, {"peak_rss_bytes", {.values = {3e7}}}}};
  const std::vector<Comparison> pairs{{"job", metric, "a", "b", verdict, 0.2, Interval{0.1, 2}},
                                      {"job", "peak_rss_bytes", "a", "b", Verdict::worse, 3, Interval{2, 4}}};
  return to_terminal(describe(rank({{"a", "glibc", &slow}, {"b", "jemalloc", &quick}}, pairs, {}, {"./job"})));
}

TEST(RankingOutput, AWinnerIsRecommendedWithItsPrice) {
  EXPECT_THAT(ranking_text("real_time", Verdict::better),
              AllOf(HasSubstr("vmcost exec --allocator jemalloc -- ./job"), HasSubstr("in peak_rss_bytes (3.0×)")));
}

TEST(RankingOutput, NeitherATieNorAShorterStallRecommendsAnything) {
  EXPECT_THAT(ranking_text("real_time", Verdict::inconclusive), AllOf(HasSubstr("a tie"), Not(HasSubstr("exec"))));
  EXPECT_THAT(ranking_text("stall_max_ns", Verdict::better), AllOf(HasSubstr("--figure"), Not(HasSubstr("exec"))));
}

TEST(ComparisonOutput, TheTableFitsThePage) {
  const std::string text = comparisons_for_terminal(trade());
  EXPECT_THAT(text,
              AllOf(HasSubstr("-6.5% to +9.1%"), HasSubstr("from 0"), HasSubstr("2 worse, 1 better, 1 inconclusive")));
  for (const std::string& line : support::split(text, '\n')) {
    EXPECT_LE(display_width(line), page_width) << line;
  }
}

TEST(ComparisonOutput, AVerdictStaysBesideTheWidestFigures) {
  ComparisonSet set = trade();
  set.comparisons.resize(2);
  set.comparisons[0].metric = "purged_held_bytes";
  set.comparisons[0].ratio = 0.0003;
  set.comparisons[0].interval = Interval{0.0002, 0.0004};
  set.comparisons[0].baseline_value = set.comparisons[0].candidate_value = 3.3e7;
  set.comparisons[1].verdict = Verdict::inconclusive;
  set.comparisons[1].in_doubt = true;
  EXPECT_THAT(comparisons_for_terminal(set), testing::ContainsRegex("interval +verdict\n"));
}

TEST(ComparisonOutput, NeverGivesAFactorBelowOne) {
  Comparison row{.ratio = 0.00056, .interval = Interval{0.0005, 0.001}};
  EXPECT_EQ(change_text(row), "1,800× smaller");
  EXPECT_EQ(interval_text(row), "1,000 to 2,000× smaller");
  row.interval = Interval{0.0005, 3};
  EXPECT_EQ(interval_text(row), "2,000× smaller to 3.0× larger");
}

TEST(ComparisonOutput, SaysWhyAChangeIsNotTheQuotientOfTheFigures) {
  ComparisonSet set = trade();
  EXPECT_THAT(comparisons_for_terminal(set), Not(HasSubstr("its own median")));
  set.comparisons.front().ratio = 2.5;
  EXPECT_THAT(comparisons_for_terminal(set), HasSubstr("its own median"));
}

TEST(ComparisonOutput, UsersTextStaysText) {
  ComparisonSet set = trade();
  const std::string hostile = "a|b<script>\x1b[2J\n# c";
  set.notes = {hostile};
  for (Comparison& row : set.comparisons) {
    row.name = row.candidate = row.note = hostile;
  }
  EXPECT_THAT(comparisons_for_terminal(set), AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\n# c"))));
  EXPECT_THAT(comparisons_as_markdown(set),
              AllOf(Not(HasSubstr("a|b")), Not(HasSubstr("<script>")), Not(HasSubstr("\n# c"))));
}

TEST(ComparisonOutput, MarkdownLeavesOutALongRemainder) {
  ComparisonSet set = trade();
  set.comparisons.insert(set.comparisons.begin(), 40, {"dull", "real_time", "glibc", "jemalloc", Verdict::same});
  EXPECT_THAT(comparisons_as_markdown(set), AllOf(HasSubstr("from 0"), HasSubstr("40 rows"), Not(HasSubstr("dull"))));
  const std::string whole = comparisons_for_terminal(set);
  EXPECT_LT(whole.find("from 0"), whole.find("dull"));
}

TEST(ComparisonFile, HasNullForWhatIsUnboundedAndReadsBack) {
  const std::string text = to_json(trade());
  EXPECT_THAT(text, HasSubstr(R"("ratio":null,"ci":[null,null],"verdict":"worse")"));
  const test::ScratchDir dir;
  EXPECT_EQ(to_json(read_comparisons(dir.write("ab.json", text)).value_or(ComparisonSet{})), text);
  EXPECT_FALSE(read_comparisons(dir.write("run.json", R"({"benchmarks": [{"name": "comparisons"}]})")));
  EXPECT_THAT(
      [&] { read_comparisons(dir.write("bad.json", R"({"comparisons": [{"name": 1}]})")); },
      testing::ThrowsMessage<support::InputError>(HasSubstr("bad.json: comparisons[0]: key 'verdict' not found")));
}

TEST(Thresholds, ArePercentagesOrFractionsAndNeverAmbiguous) {
  EXPECT_DOUBLE_EQ(parse_fraction("2.5%"), 0.025);
  EXPECT_DOUBLE_EQ(parse_fraction("0.05"), 0.05);
  for (const char* bad : {"3", "", "%", "-1%", "nan", "inf%", "2,5%", "5%%"}) {
    EXPECT_THROW(parse_fraction(bad), support::InputError) << bad;
  }
}

}  // namespace
}  // namespace vmcost::tool
