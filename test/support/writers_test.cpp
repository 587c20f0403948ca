#include "text/writers.hpp"

#include <limits>
#include <random>
#include <sstream>

#include <gmock/gmock.h>

#include "support/text.hpp"
#include "text/progress.hpp"
#include "text/wording.hpp"

namespace vmcost {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

TEST(TerminalText, WidthCountsColumnsAndNotBytes) {
  EXPECT_EQ(display_width("µs"), 2U);
  EXPECT_EQ(display_width("日本"), 4U);
  EXPECT_EQ(display_width("e\u0301"), 1U);
}

TEST(TerminalText, WhatATerminalWouldObeyIsSpelledOut) {
  EXPECT_EQ(harmless("\x1b[2J\n"), "\\x1b[2J\\x0a");
  EXPECT_EQ(harmless("a\x9b"), "a\\x9b");
  EXPECT_EQ(harmless(std::string{'\xe2', '\x80', '\xae'}), "\\xe2\\x80\\xae");
  EXPECT_EQ(harmless("größe"), "größe");
}

TEST(TerminalText, WrapsAtSpacesThenSlashesThenAnywhere) {
  EXPECT_THAT(wrap("one two three", 7), ElementsAre("one two", "three"));
  EXPECT_THAT(wrap("takes 8.98 ms.", 11), ElementsAre("takes", "8.98 ms."));
  EXPECT_THAT(wrap("8.98 ms", 5), ElementsAre("8.98", "ms"));
  EXPECT_THAT(wrap("aa/bb/cc", 7), ElementsAre("aa/bb/", "cc"));
  EXPECT_THAT(wrap("日本語", 5), ElementsAre("日本", "語"));
}

TEST(Table, AlignsGroupsAndCaptions) {
  const Table table{.columns = {{"case"}, {"time", Align::right, "old"}, {"n", Align::right, "old"}},
                    .rows = {{"日本", "1.50 ms", "3"}, {"b", "2 s"}},
                    .indent = 1,
                    .captions = {{1, "more"}}};
  EXPECT_EQ(terminal_table(table),
            "       old\n"
            "       ----------\n"
            " case     time  n\n"
            " 日本  1.50 ms  3\n"
            "more\n"
            " b         2 s\n");
}

TEST(Table, WrapsHeadingsBeforeCells) {
  const Table table{.columns = {{"name"}, {"first write", Align::right}}, .rows = {{"a b c d e f g h", "1 ms"}}};
  EXPECT_THAT(terminal_table(table, 22), testing::EndsWith("write\na b c d e f g h   1 ms\n"));
}

TEST(Table, ContinuesBelowBeforeItBreaksAName) {
  const Table table{.columns = {{"case"}, {"old", Align::right}, {"new", Align::right}},
                    .rows = {{"release/strategy:purge_first_please", "1.50 ms", "2.50 ms"}}};
  EXPECT_EQ(terminal_table(table, 40),
            "case                                 old\n"
            "release/                         1.50 ms\n"
            "strategy:purge_first_please\n"
            "\n"
            "case                                 new\n"
            "release/                         2.50 ms\n"
            "strategy:purge_first_please\n");
}

TEST(Table, AnyTextFitsAndNoneIsLost) {
  std::mt19937 random(1);
  const std::vector<std::string> pieces{"x", "x", "x", " ", "/", "語", "\x1b", "\xff"};
  for (int trial = 0; trial < 100; ++trial) {
    Table table{.columns = std::vector<Column>(1 + (random() % 8)), .rows = {{}}};
    std::ptrdiff_t marks = 0;
    for (Column& column : table.columns) {
      column.align = random() % 2 == 0 ? Align::left : Align::right;
      std::string& cell = table.rows[0].emplace_back();
      for (auto length = random() % 60; length > 0; --length) {
        cell += pieces[random() % pieces.size()];
      }
      marks += std::ranges::count(harmless(cell), 'x');
    }
    const std::string text = terminal_table(table);
    // A table that continues below repeats its leading left-aligned columns.
    const std::ptrdiff_t shown = std::ranges::count(text, 'x');
    EXPECT_TRUE(table.columns[0].align == Align::left ? shown >= marks : shown == marks) << text;
    for (const std::string& line : support::split(text, '\n')) {
      EXPECT_LE(display_width(line), page_width) << text;
      EXPECT_EQ(harmless(line), line);
    }
  }
}

TEST(Table, MarkdownKeepsTextAsText) {
  const Table table{.columns = {{"case"}, {"time", Align::right, "new"}}, .rows = {{"a|b <i> *c* stall_ns _d_", "1"}}};
  EXPECT_EQ(markdown_table(table),
            "| case | new time |\n|---|---:|\n"
            "| a\\|b &lt;i\\> \\*c\\* stall_ns \\_d\\_ | 1 |\n");
}

Document with_text(const std::string& words) {
  return {Heading{"Title"}, Paragraph{""},
          Finding{.sentence = words,
                  .table = {.columns = {{"case"}}, .rows = {{words}}},
                  .advice = {{"Run:", "echo " + words}},
                  .figures = {{.kind = "dots", .json = R"(["<'&"])"}}},
          Note{"Small print."}, Table{.columns = {{"empty"}}}};
}

TEST(Writers, LayOneDocumentOutInEachFormat) {
  EXPECT_EQ(to_terminal(with_text("a\x1b")),
            "Title\na\\x1b\n  case\n  a\\x1b\n  Run:\n    echo a\\x1b\nSmall print.\n");
  EXPECT_EQ(to_markdown(with_text("a|b")),
            "### Title\n\n**a\\|b**\n\n| case |\n|---|\n| a\\|b |\n\nRun:\n\n    echo a|b\n\nSmall print.\n");
  const std::string html = to_html(with_text("<i>"));
  EXPECT_THAT(html, testing::HasSubstr("<h3>&lt;i&gt;</h3>"));
  EXPECT_THAT(html, testing::HasSubstr(R"(data-plot='["&lt;&#39;&amp;"]')"));
  EXPECT_THAT(html, testing::Not(testing::HasSubstr("<i>")));
  EXPECT_THAT(html, testing::Not(testing::HasSubstr("empty")));
}

TEST(Writers, KeepAUsersFoldersOutOfAPage) {
  EXPECT_EQ(without_folders("/home/ann/job --in=~/data/a.txt ../up/b ./in/c"), "./job --in=./a.txt ./b ./c");
  EXPECT_EQ(without_folders("the thread's '/home/ann/my work/job' and a/b"), "the thread's './job' and a/b");
  EXPECT_EQ(without_folders(R"(["x=/opt/ann/libx.so:a=1,/opt/ann/liby.so"])"), R"(["x=./libx.so:a=1,./liby.so"])");
  for (const char* kept :
       {"release/stall/size:1GiB", "/proc/self/smaps", "https://example.org/a/b", "1 / 2", "./job"}) {
    EXPECT_EQ(without_folders(kept), kept);
  }
  EXPECT_THAT(to_html(with_text("/home/ann/job")), testing::Not(testing::HasSubstr("ann")));
}

TEST(Wording, AnIntervalNeverRepeatsItselfOrEndsInInfinity) {
  EXPECT_EQ(times_range(21.8, 22.3), "about 22×");
  EXPECT_EQ(times_range(1.71, std::numeric_limits<double>::infinity()), "at least 1.71×");
  EXPECT_EQ(factor_range(0, 0.5), "at least 2.0× smaller");
  EXPECT_EQ(range_of("0%", "0%"), "");
}

TEST(Progress, ALogGetsOnePlainLineForEachStageAndMinute) {
  std::ostringstream log;
  {
    Progress progress(log, std::nullopt);
    progress.show("round 1", "a", 0s, 130s);
    progress.show("round 1", "b", 1s, 129s);
    progress.show("round 2", "a", 30s, 10s);
    progress.show("round 2", "b", 90s, 10s);
  }
  EXPECT_EQ(log.str(),
            "  0%  2 min 10 s left  round 1\n 75%        10 s left  round 2\n 90%        10 s left  round 2\n");
}

TEST(Progress, ATerminalGetsOneLineThatFitsAndIsErased) {
  std::ostringstream terminal;
  Progress(terminal, 36).show("round 1", "a long detail", 1s, 1s);
  EXPECT_EQ(terminal.str(), "\r 50%         1 s left  round 1  a l\x1b[K\r\x1b[K");
}

TEST(Progress, DurationsAreRough) {
  EXPECT_EQ(rough_duration(0.1s), "1 s");
  EXPECT_EQ(rough_duration(119s), "2 min");
  EXPECT_EQ(rough_duration(1510s), "25 min");
  EXPECT_EQ(rough_duration(3900s), "1 h 5 min");
}

}  // namespace
}  // namespace vmcost
