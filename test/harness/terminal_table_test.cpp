#include "harness/program/terminal_table.hpp"

#include <gmock/gmock.h>

#include "support/text.hpp"

namespace vmcost::bench {
namespace {

class OnATerminal : public testing::Test {
 protected:
  /// Every row has the same figures, and the second is disturbed.
  std::string table(std::size_t width) const {
    TerminalTable table(selection, width);
    std::string text;
    double row = 0;
    for (const Selection::Entry& entry : selection.cases) {
      text += table.add({entry.chosen.full_name(),
                         {{"real_time", 4.2e6}, {"stall_max_ns", 31e3}, {"drain_ns", 5}, {"disturbed", ++row == 2}}});
    }
    return text + table.footnotes();
  }

  std::vector<Question> questions{{.name = "f/q",
                                   .summary = "What it costs",
                                   .axes = {choice_axis("strategy", "", {{"direct", ""}, {"purge_first", ""}}),
                                            size_axis("size", ""), count_axis("threads", "")},
                                   .quick = {{"strategy=direct,purge_first size=1M,2M threads=4"}}}};
  Selection selection = select_cases(questions, {});
};

TEST_F(OnATerminal, AxesThatVaryAndKeyCountersAreColumns) {
  EXPECT_THAT(table(200), testing::StartsWith(R"(
f/q: What it costs
threads:4
  strategy     size     time  stall_max
  direct       1MiB  4.20 ms    31.0 us
  direct       2MiB  4.20 ms    31.0 us  ~
  purge_first  1MiB  4.20 ms    31.0 us
  purge_first  2MiB  4.20 ms    31.0 us

~ Other work)"));
}

TEST_F(OnATerminal, AFigureWithoutRoomFollowsInAFurtherTable) {
  EXPECT_THAT(table(36), testing::HasSubstr(R"(
  purge_first  2MiB  4.20 ms

  strategy     size  stall_max
  direct       1MiB    31.0 us
)"));
}

TEST_F(OnATerminal, NoLineIsWiderThanTheTerminal) {
  for (std::size_t width = 20; width < 100; ++width) {
    EXPECT_THAT(support::split(table(width), '\n'), testing::Each(testing::SizeIs(testing::Le(width))));
  }
}

TEST_F(OnATerminal, AStatisticIsNamedAndACoefficientIsAShare) {
  TerminalTable table(selection, 80);
  table.add({selection.cases[0].chosen.full_name(), {{"real_time", 0.25}}, "cv", true});
  EXPECT_THAT(table.footnotes(), testing::EndsWith(" 25%  cv\n"));
}

}  // namespace
}  // namespace vmcost::bench
