#include <fmt/format.h>
#include <gmock/gmock.h>

#include "kit/scratch_dir.hpp"
#include "tool/results/document.hpp"
#include "tool/results/folder.hpp"

namespace vmcost::tool {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Pair;

std::string file_of(std::string_view rows, std::string_view context = "") {
  return fmt::format("{{\n\"context\": {{{}}},\n\"benchmarks\": [\n{}\n]\n}}\n", context, rows);
}

std::vector<CaseResult> cases_of(std::string_view rows) { return parse_run(file_of(rows), "a.json").cases; }

std::string error_of(const std::function<void()>& read) {
  try {
    read();
  } catch (const support::InputError& error) {
    return error.what();
  }
  return "it was read";
}

std::string error_in(const std::string& text) {
  return error_of([&] { parse_run(text, "a.json"); });
}

const std::string plain = file_of(R"({"name": "größe/€", "real_time": 1.5, "time_unit": "us"})");

void expect_plain(const std::string& bytes) {
  const auto cases = parse_run(bytes, "a.json").cases;
  ASSERT_EQ(cases.size(), 1U);
  EXPECT_EQ(cases[0].name, "größe/€");
  EXPECT_EQ(cases[0].typical("real_time"), 1500);
}

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit & 0xff);
    bytes += static_cast<char>(big_endian ? unit & 0xff : unit >> 8);
  }
  return bytes;
}

TEST(ResultReading, TakesAByteOrderMarkAndLogLinesAround) {
  expect_plain("\xef\xbb\xbf" + plain);
  expect_plain("Running ./bench {fast}\r\n***WARNING*** it's \"noisy\r\n" + plain + "done in 3 s\r\n");
  expect_plain("[info] started\n" + plain + "[info] done\n");
}

TEST(ResultReading, TakesUtf16WithOrWithoutAMark) {
  const std::u16string text = u"{\"benchmarks\": [\r\n{\"name\": \"größe/€\", \"real_time\": 1500}]}\r\n";
  for (const bool big_endian : {false, true}) {
    expect_plain(utf16(u"\ufeff" + text, big_endian));
    expect_plain(utf16(text, big_endian));
  }
  EXPECT_THAT(error_in(utf16(u"\ufeff" + text, false).substr(0, 41)), HasSubstr("truncated"));
}

TEST(ResultReading, WhatCouldOnlyBeGuessedIsRefusedWithItsCause) {
  EXPECT_THAT(error_in(file_of("{\"name\": \"caf\xe9\", \"real_time\": 1500}")),
              AllOf(HasSubstr("line 4"), HasSubstr("save the file as UTF-8")));
  EXPECT_THAT(error_in(file_of("", R"("executable": "C:\Users\bench.exe")")),
              AllOf(HasSubstr(R"(C:\Users\bench.exe)"), HasSubstr("Invalid escape")));
  EXPECT_THAT(error_in(file_of(R"({"name": "a", "hits": -nan})")), HasSubstr(R"("hits": -nan)"));
  EXPECT_THAT(error_in("{\"level\": \"info\"}\n" + plain), HasSubstr("line 2: a second JSON object"));
}

TEST(ResultReading, ALocalesSeparatorsAreNamedAsTheCause) {
  for (const char* number : {"48,210", "1.048.210", "48'210", "48 210", "48\u202f210", "4,821e+04"}) {
    EXPECT_THAT(error_in(file_of(fmt::format("{{\"name\": \"a\",\n\"iterations\": {},\n\"real_time\": 1}}", number))),
                AllOf(HasSubstr("line 5"), HasSubstr("a locale")))
        << number;
  }
  EXPECT_THAT(error_in(file_of(R"({"name": "a", "real_time": 1.5 "cpu_time": 2})")), HasSubstr("invalid JSON"));
}

TEST(ResultReading, NumbersAreExact) {
  const auto cases = cases_of(R"({"name": "a", "real_time": 1.2345678901234567e+05, "tiny": 5e-324,
                                  "huge": 18446744073709551616,})");
  EXPECT_EQ(cases.at(0).typical("real_time"), 1.2345678901234567e+05);
  EXPECT_EQ(cases.at(0).typical("tiny"), 5e-324);
  EXPECT_EQ(cases.at(0).typical("huge"), 0x1p64);
}

TEST(ResultReading, AProgramsOwnStatisticIsACaseWhereThereIsNothingElse) {
  const auto cases = cases_of(R"({"name": "a_min", "run_type": "aggregate", "aggregate_name": "min", "real_time": 4},
                                 {"name": "b_min", "run_type": "aggregate", "aggregate_name": "min", "real_time": 5},
                                 {"name": "b", "run_type": "iteration", "real_time": 6})");
  ASSERT_EQ(cases.size(), 2U);
  EXPECT_EQ(cases[0].name, "a_min");
  EXPECT_EQ(cases[0].typical("real_time"), 4);
  EXPECT_EQ(cases[1].name, "b");
}

TEST(ResultReading, ConvertsEachRowsUnitAndGathersScatteredRows) {
  const auto cases = cases_of(R"({"name": "a", "real_time": 2, "time_unit": "ms", "wait_ns": 5},
                                 {"name": "b", "real_time": 1, "time_unit": "s"},
                                 {"name": "a", "real_time": 3000, "time_unit": "us", "wait_ns": 6})");
  EXPECT_THAT(cases.at(0).find("real_time")->values, ElementsAre(2e6, 3e6));
  EXPECT_THAT(cases.at(0).find("wait_ns")->values, ElementsAre(5, 6));
  EXPECT_EQ(cases.at(1).typical("real_time"), 1e9);
}

TEST(ResultReading, ACounterThatIsNotFiniteIsAbsentAndSuchANameIsKept) {
  const auto cases = cases_of(R"({"name": "NaN \" Infinity", "real_time": 1, "cpu_time": 1, "threads": 2,
                                  "a": NaN, "b": -Infinity, "c": Infinity, "e": null, "hits": 7})");
  EXPECT_EQ(cases.at(0).name, "NaN \" Infinity");
  EXPECT_THAT(cases.at(0).metrics, ElementsAre(Key("cpu_time"), Key("hits"), Key("real_time")));
}

TEST(ResultReading, AggregatesStandInOnlyWhereThereAreNoRows) {
  const auto aggregate = [](std::string_view name, std::string_view statistic, double time) {
    return fmt::format(R"({{"name": "{0}_{1}", "run_name": "{0}", "run_type": "aggregate", "aggregate_name": "{1}",
                           "repetitions": 3, "iterations": 3, "real_time": {2}, "time_unit": "us"}},)",
                       name, statistic, time);
  };
  const auto cases = cases_of(aggregate("a", "mean", 11) + aggregate("a", "median", 10) + aggregate("a", "stddev", 2) +
                              aggregate("a", "cv", 0.2) + aggregate("a", "max", 14) + aggregate("b", "mean", 99) +
                              R"({"name": "b", "run_type": "iteration", "real_time": 5},
                                 {"name": "b_BigO", "big_o": "N", "real_coefficient": 1}, {"name": "b_RMS", "rms": 0.1})");
  ASSERT_EQ(cases.size(), 2U);
  const Samples& summary = *cases[0].find("real_time");
  EXPECT_EQ(summary.typical(), 10'000);
  EXPECT_EQ(summary.count(), 3U);
  EXPECT_EQ(summary.aggregates.value_or(Aggregates{}).stddev, 2000);
  EXPECT_THAT(cases[1].find("real_time")->values, ElementsAre(5));
  EXPECT_FALSE(cases[1].find("real_time")->aggregates);
}

TEST(ResultReading, OldAggregatesAreKnownByTheirSuffixButALoneNameIsACase) {
  const auto cases = cases_of(R"({"name": "a", "real_time": 1}, {"name": "a", "real_time": 3},
                                 {"name": "a_mean", "real_time": 2}, {"name": "a_stddev", "real_time": 1.4},
                                 {"name": "running_mean", "real_time": 9},
                                 {"name": "c_mean", "real_time": 7}, {"name": "c_stddev", "real_time": 1})");
  ASSERT_EQ(cases.size(), 3U);
  EXPECT_THAT(cases[0].find("real_time")->values, ElementsAre(1, 3));
  EXPECT_EQ(cases[1].name, "running_mean");
  EXPECT_EQ(cases[2].name, "c");
  EXPECT_EQ(cases[2].typical("real_time"), 7);
}

TEST(ResultReading, AFailedOrSkippedRowHasNoTime) {
  const auto cases = cases_of(R"({"name": "a", "error_occurred": true, "error_message": "no input", "real_time": 0},
                                 {"name": "b", "skipped": true, "skip_message": "not today", "real_time": 0},
                                 {"name": "c", "skipped": 1, "real_time": 4}, {"name": "d"})");
  EXPECT_EQ(cases.at(0).status, Status::error);
  EXPECT_EQ(cases.at(1).reason, "not today");
  EXPECT_TRUE(cases[0].metrics.empty() && cases[1].metrics.empty());
  EXPECT_EQ(cases.at(2).typical("skipped"), 1);
  EXPECT_EQ(cases.at(3).status, Status::skipped);
}

TEST(ResultReading, AnErrorNamesTheFileThePlaceAndTheCause) {
  EXPECT_THAT(error_in(" \n"), AllOf(HasSubstr("a.json: "), HasSubstr("empty")));
  EXPECT_THAT(error_in("log\n" + plain.substr(0, 45)), AllOf(HasSubstr("a.json: line 5"), HasSubstr("truncated")));
  EXPECT_THAT(error_in(file_of(R"({"name": "a" "real_time": 1})")),
              HasSubstr(R"(line 4: invalid JSON in '{"name": "a" "real_time": 1}': Missing a comma)"));
  EXPECT_THAT(error_in(R"({"benchmarks": [], "benchmarks": []})"), HasSubstr("'benchmarks' appears twice"));
  EXPECT_THAT(error_in("name,iterations\na,1\n"), HasSubstr("--benchmark_out_format=json"));
  EXPECT_THAT(error_in(R"({"results": []})"), HasSubstr("no 'benchmarks' array"));
  EXPECT_THAT(error_in(file_of(R"({"name": "a"}, 7)")), HasSubstr("benchmarks[1]: a row of 'benchmarks' has no name"));
  EXPECT_THAT(error_in(file_of(R"({"name": "a", "real_time": "1,5"})")), HasSubstr("real_time is not a number"));
  EXPECT_THAT(error_in(file_of(R"({"name": "a", "real_time": 1, "time_unit": "h"})")), HasSubstr("time_unit 'h'"));
  EXPECT_THAT(error_in(plain + plain), HasSubstr("line 7: a second JSON object"));
  EXPECT_THAT(error_of([] { read_run("/nowhere/a.json"); }), HasSubstr("/nowhere/a.json: cannot read it: No such"));
}

TEST(ResultReading, EveryTruncationIsRefused) {
  for (std::size_t size = 0; size + 1 < plain.size(); ++size) {
    EXPECT_THAT(error_in(plain.substr(0, size)), HasSubstr("a.json: ")) << size;
  }
}

TEST(ResultReading, ANewerFormatIsTheCauseEvenIfItsRowsAreStrange) {
  EXPECT_THAT(error_in(file_of("[1]", R"("vmcost_format": "2")")), HasSubstr("format 2 is newer"));
  EXPECT_THAT(error_in(file_of("", R"("vmcost_format": "one")")), HasSubstr("'one' is not a format"));
}

TEST(ResultReading, RefusesPastItsLimits) {
  const auto nested = [](std::size_t depth) {
    return file_of("", "\"a\": " + std::string(depth, '[') + std::string(depth, ']'));
  };
  EXPECT_EQ(error_in(nested(62)), "it was read");
  EXPECT_THAT(error_in(nested(63)), HasSubstr("limit of 64 levels"));
  EXPECT_THAT(error_in(nested(5'000'000)), HasSubstr("limit of 64 levels"));

  const test::ScratchDir dir;
  std::filesystem::resize_file(dir.write("sparse.json", plain), max_file_bytes + 1);
  EXPECT_THAT(error_of([&] { read_run(dir / "sparse.json"); }), HasSubstr("limit of 512MiB"));
}

TEST(ResultReading, AFolderGivesItsRunsOldestFirst) {
  const test::ScratchDir dir;
  dir.write("a/late.json", file_of("", R"("date": "2026-03-01T09:00:00-05:00")"));
  dir.write("b/c/early.json", file_of("", R"("date": "2026-03-01T12:00:00+00:00")"));
  dir.write("old.json", file_of("", R"("date": "2016-08-02 17:44:46")"));
  dir.write("ab.json", R"({"comparisons": []})");
  dir.write(".cache/broken.json", "{");
  dir.write("report.html", "<p>");

  std::vector<std::string> labels;
  std::ranges::transform(read_runs({dir.path()}), std::back_inserter(labels), &tool::Run::label);
  EXPECT_THAT(labels, ElementsAre("old", "early", "late"));

  dir.write("a/damaged.json", plain.substr(0, 50));
  EXPECT_THAT(error_of([&] { read_runs({dir.path()}); }), HasSubstr("damaged.json: line"));
}

TEST(ResultReading, BenchmarksOfOneNameAreKeptApart) {
  const auto times = [](std::string_view rows) {
    std::vector<std::pair<std::string, std::vector<double>>> found;
    for (const CaseResult& entry : cases_of(rows)) {
      found.emplace_back(entry.name, entry.find("real_time")->values);
    }
    return found;
  };
  EXPECT_THAT(times(R"({"name": "a", "repetition_index": 0, "real_time": 1},
                       {"name": "a", "repetition_index": 1, "real_time": 2},
                       {"name": "a", "repetition_index": 0, "real_time": 700},
                       {"name": "a", "repetition_index": 1, "real_time": 800})"),
              ElementsAre(Pair("a", ElementsAre(1, 2)), Pair("a #2", ElementsAre(700, 800))));
  // Random interleaving must not swap them from one file to the next.
  EXPECT_THAT(
      times(R"({"name": "a", "family_index": 4, "real_time": 700}, {"name": "a", "family_index": 1, "real_time": 1},
                       {"name": "a", "family_index": 4, "real_time": 800}, {"name": "a #2", "family_index": 5, "real_time": 9})"),
      ElementsAre(Pair("a #3", ElementsAre(700, 800)), Pair("a", ElementsAre(1)), Pair("a #2", ElementsAre(9))));
}

TEST(ResultReading, CpuTimeIsAMetricOfOtherProgramsOnly) {
  const std::string row = R"({"name": "a", "real_time": 0, "cpu_time": 2, "samples": 1, "time_unit": "us"})";
  EXPECT_EQ(cases_of(row).at(0).typical("cpu_time"), 2000);
  EXPECT_THAT(parse_run(file_of(row, R"("vmcost_format": "1")"), "a.json").cases.at(0).metrics,
              ElementsAre(Key("samples")));
}

TEST(ResultReading, TheWorstStallIsTheWorstOfAllRounds) {
  const std::string rows =
      R"({"name": "a", "stall_worst_ns": 1}, {"name": "a", "stall_worst_ns": 90}, {"name": "a", "stall_worst_ns": 2})";
  EXPECT_EQ(parse_run(file_of(rows, R"("vmcost_format": "1")"), "a.json").cases.at(0).figure("stall_worst_ns"), 90);
}

TEST(ResultReading, ATimeOfZeroIsNoMeasurement) {
  const auto cases = cases_of(R"({"name": "a", "real_time": 0}, {"name": "b", "real_time": 0, "faults": 0},
                                 {"name": "c_mean", "aggregate_name": "mean", "real_time": 0})");
  ASSERT_EQ(cases.size(), 3U);
  EXPECT_EQ(cases[0].status, Status::skipped);
  EXPECT_THAT(cases[1].metrics, ElementsAre(Key("faults")));
  EXPECT_EQ(cases[2].status, Status::skipped);
}

}  // namespace
}  // namespace vmcost::tool
