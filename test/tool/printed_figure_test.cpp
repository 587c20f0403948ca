#include "tool/subjects/printed_figure.hpp"

#include <gmock/gmock.h>

#include "support/exit_code.hpp"

namespace vmcost::tool {
namespace {

class PrintedFigures : public testing::Test {
 protected:
  /// One run's value, with its output arriving in pieces of that size.
  double value(std::string_view output, std::size_t piece = 4096) {
    OutputReader reader(&figures);
    for (; !output.empty(); output.remove_prefix(std::min(piece, output.size()))) {
      reader.read(output.substr(0, piece));
    }
    CaseResult result;
    reader.add_figures(result);
    return result.metrics.at(figures.front().name).values.at(0);
  }

  double first_value(const std::string& pattern, std::string_view output, const std::string& name = "x") {
    figures = {PrintedFigure(name + ":lower=" + pattern)};
    return value(output);
  }

  std::string refusal(const std::string& pattern, std::string_view output) {
    try {
      return std::to_string(first_value(pattern, output));
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  }

  std::vector<PrintedFigure> figures;
};

TEST_F(PrintedFigures, UnitsAreConverted) {
  EXPECT_DOUBLE_EQ(first_value(R"(99%\s+(\S+))", "  90%  10.00us\n  99%  950.00us\n"), 950e3);
  EXPECT_DOUBLE_EQ(value("  99%    1.90ms\n"), 1.9e6);
  EXPECT_DOUBLE_EQ(value("  99%    1.50m\n"), 90e9);
  EXPECT_EQ(figures.front().unit, schema::Unit::nanoseconds);
  for (const auto& [text, expected] : std::map<std::string, double>{{"2 µs", 2e3},
                                                                    {"1.5MB", 0x1.8p20},
                                                                    {"3 KiB", 3072},
                                                                    {"12.5k", 12500},
                                                                    {"1.2M", 1.2e6},
                                                                    {"0", 0},
                                                                    {"1e+06", 1e6},
                                                                    {"1,234,567", 1234567},
                                                                    {"1,234.5", 1234.5},
                                                                    {"12,5", 12.5},
                                                                    {"0,125", 0.125}}) {
    EXPECT_DOUBLE_EQ(first_value("^= (.*)$", "= " + text + "\n"), expected) << text;
  }
  EXPECT_DOUBLE_EQ(first_value(":(.*)", "used:1.50M\r\n", "used_bytes"), 0x1.8p20);
}

TEST_F(PrintedFigures, TheLastMatchCountsWhateverEndsTheLines) {
  figures = {PrintedFigure(R"(x:higher=^rate (\d+)$)")};
  for (const std::size_t piece : {1U, 7U, 4096U}) {
    EXPECT_EQ(value("rate 1\rrate 2\rrate 3\r\nbitrate 4\nrate 5 or so\n", piece), 3);
    EXPECT_EQ(value("rate 1\n\xff\xfe\nrate 6", piece), 6);
  }
  EXPECT_EQ(first_value(R"(p99\n\s*\S+\s+(\S+))", "  p50  p99\r\n  0.25 0.75\r\n"), 0.75);
}

TEST_F(PrintedFigures, AMatchIsFoundWhereverItLiesInALongOutput) {
  figures = {PrintedFigure(R"(x:higher=^rate (\d+)$)")};
  const std::string later = std::string(600'000, 'x') + "rate 9\n";
  for (const std::size_t edge : {196'608U, 200'704U, 262'144U, 266'240U}) {
    for (std::size_t lead = edge - 12; lead <= edge; lead += 3) {
      EXPECT_EQ(value(std::string(lead, 'x') + "\nrate 123456\n" + later), 123456) << lead;
    }
  }
}

TEST_F(PrintedFigures, WhatIsNotClearlyOneNumberIsRefused) {
  using testing::HasSubstr;
  EXPECT_THAT(refusal("=(.*)", "nothing\n"), HasSubstr("no match"));
  EXPECT_THAT(refusal("=(.*)", "=1,234\n"), HasSubstr("thousands or decimals"));
  for (const char* text : {"=nan", "=inf", "=-1", "=1.2.3", "=1.234,5", "=5 apples", "=1 234", "=1e999", "=."}) {
    EXPECT_THAT(refusal("=(.*)", text), HasSubstr("not a number")) << text;
  }
  EXPECT_THAT(refusal(R"(=(\d+))", "=0.95"), HasSubstr("only a part"));
  EXPECT_THAT(refusal(R"(=([\d.]+))", "=1,234"), HasSubstr("only a part"));
  EXPECT_THAT(refusal(R"(=([\d.]+))", "=1.5e+06"), HasSubstr("only a part"));
  EXPECT_THAT(refusal(R"(([\d.]+) ops)", "12,345 ops"), HasSubstr("only a part"));
  EXPECT_THAT(refusal(R"(.*(\d+) ops)", "345 ops"), HasSubstr("only a part"));
  EXPECT_EQ(first_value(R"(^SET,\d+,(\d+),)", "SET,100,200,300"), 200);
}

TEST_F(PrintedFigures, AUnitOutsideTheGroupMayNotChange) {
  EXPECT_EQ(first_value(R"(p99 ([\d.]+))", "p99 950.00us"), 950);
  EXPECT_EQ(value("p99 990.00us"), 990);
  EXPECT_THAT([&] { value("p99 1.90ms"); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("unit inside the group")));
}

TEST_F(PrintedFigures, ThatAreMalformedAreRefused) {
  for (const char* text : {"x=(1)", "x:less=(1)", ":lower=(1)", "x:lower=", "x:lower=1", "x:lower=(1", "a,b:lower=(1)",
                           "real_time:lower=(1)", "disturbed:lower=(1)"}) {
    EXPECT_THROW(PrintedFigure{text}, support::InputError) << text;
  }
}

}  // namespace
}  // namespace vmcost::tool
