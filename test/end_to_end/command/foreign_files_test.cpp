// Other programs' results, as the commands meet them.
#include <algorithm>
#include <random>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "end_to_end/kit/programs.hpp"
#include "kit/scratch_dir.hpp"

namespace vmcost::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class ForeignFiles : public testing::Test {
 protected:
  /// Four repetitions of `row`, whose figures are exact.
  std::string write(const std::string& name, const json& row, const json& context = json::object()) const {
    return scratch.write(name, "{\"context\": " + context.dump() + ", \"benchmarks\": " + json(4, row).dump() + "}");
  }

  /// Ten days across a new year, dated as on Windows and named in another order. The time doubles on the seventh.
  void write_history() const {
    for (int day = 0; day < 10; ++day) {
      const std::string date = day < 5 ? fmt::format("12/{}/18", 27 + day) : fmt::format("01/0{}/19", day - 4);
      write(fmt::format("runs/{}.json", day * 7 % 10),
            {{"name", "a"}, {"real_time", (day < 6 ? 300 : 600) + (day % 3)}}, {{"date", date + " 08:00:00"}});
    }
  }

  void truncate(const std::string& name) const { scratch.write(name, scratch.read(name).substr(0, 70)); }

  json compared(const std::string& before, const std::string& after, int code,
                const std::string& metrics = "all") const {
    EXPECT_THAT(run_vmcost({"compare", before, after, "--metric", metrics, "--fail-on-regression", "--json",
                            scratch / "out.json"}),
                exits_with(code));
    return read_json(scratch / "out.json");
  }

  ScratchDir scratch;
};

TEST_F(ForeignFiles, OnlyAChangeOfTheProgramShowsAcrossLibraryVersions) {
  const auto threaded = [&](const std::string& version, double time, double rate) {
    return write(fmt::format("{}-{}.json", version, time),
                 {{"name", "a/real_time/threads:4"}, {"threads", 4}, {"real_time", time}, {"items_per_second", rate}},
                 version == "old" ? json::object() : json{{"library_version", version}});
  };
  // Four threads that each take 1,000 ns for an item.
  const std::vector files{threaded("old", 250, 4e6), threaded("v1.8.5", 250, 4e6), threaded("v1.9.1", 1000, 1e6),
                          threaded("v1.9.5", 1000, 4e6)};
  for (const std::string& before : files) {
    for (const std::string& after : {files.front(), files[2], files.back()}) {
      const json result = compared(before, after, 0);
      EXPECT_EQ(result.at("comparisons").at(0).at("verdict"), "same") << before << after;
      EXPECT_EQ(result.at("comparisons").at(1).at("verdict"), "same") << before << after;
    }
  }
  const json slower = compared(files.front(), threaded("v1.9.5", 2000, 2e6), 1);
  EXPECT_EQ(slower.at("comparisons").at(0).at("ratio"), 2);
  EXPECT_THAT(slower.at("notes").dump(), HasSubstr("converted"));
}

TEST_F(ForeignFiles, ACounterWithoutADirectionComesWithAdvice) {
  const std::string before = write("old.json", {{"name", "a"}, {"real_time", 5}, {"trials", 80}});
  const std::string after = write("new.json", {{"name", "a"}, {"real_time", 5}, {"trials", 20}});
  const json result = compared(before, after, 0);
  EXPECT_EQ(result.at("comparisons").at(1).at("verdict"), "changed");
  EXPECT_THAT(result.at("comparisons").at(1).at("note").dump(), HasSubstr("--metric trials:higher"));
  compared(before, after, 1, "trials:higher");
}

TEST_F(ForeignFiles, CpuTimeStandsInWhereRealTimeWasRoundedAway) {
  const std::string before = write("old.json", {{"name", "a"}, {"real_time", 0}, {"cpu_time", 30}});
  const std::string after = write("new.json", {{"name", "a"}, {"real_time", 1}, {"cpu_time", 90}});
  EXPECT_THAT(run_vmcost({"compare", before, after, "--fail-on-regression"}), exits_with(1));
  EXPECT_DOUBLE_EQ(compared(before, after, 1, "cpu_time").at("comparisons").at(0).at("ratio"), 3);
  EXPECT_THAT(run_vmcost({"export", before}).out, HasSubstr("cpu_time,ns,30,"));
}

TEST_F(ForeignFiles, OldDatesPutAHistoryInOrder) {
  write_history();
  EXPECT_THAT(run_vmcost({"trend", scratch / "runs", "--fail-on-regression", "--json", scratch / "out.json"}),
              exits_with(1));
  EXPECT_EQ(read_json(scratch / "out.json").at("changes").at(0).at("file"), (scratch / "runs/2.json").string());
}

TEST_F(ForeignFiles, TheOrderOfTheFilesChangesNoTrend) {
  std::vector<std::string> words{"trend", "--fail-on-regression", "--filter", "^a$"};
  for (int run = 1; run <= 12; ++run) {
    words.push_back(write(fmt::format("run-{}.json", run), {{"name", "a"}, {"real_time", run < 9 ? 300 : 600}}));
  }
  const std::string expected = run_vmcost(words).out;
  EXPECT_THAT(expected, HasSubstr("got worse at run run-9.json"));
  std::mt19937 random(4);
  for (int trial = 0; trial < 3; ++trial) {
    std::shuffle(words.begin() + 4, words.end(), random);
    EXPECT_EQ(run_vmcost(words).out, expected);
  }
}

TEST_F(ForeignFiles, RunningOutOfMemoryIsAnError) {
  if (sanitized) {
    GTEST_SKIP() << "a sanitizer cannot start in a small address space";
  }
  std::string nested = "[0]";
  while (nested.size() < 8'000'000) {
    nested += ",[0]";
  }
  const auto file = scratch.write("wide.json", R"({"benchmarks": [], "context": {"a": [)" + nested + "]}}");
  EXPECT_THAT(run({.argv = {"/bin/sh", "-c", R"(ulimit -v 80000; exec "$0" export "$1")", program("vmcost"), file}}),
              exits_with(3, "out of memory"));
}

TEST_F(ForeignFiles, AnOldDamagedRunIsNamedAndPassedOver) {
  write_history();
  truncate("runs/7.json");
  EXPECT_THAT(run_vmcost({"trend", scratch / "runs", "--fail-on-regression"}), exits_with(1, "7.json"));
  EXPECT_THAT(run_vmcost({"compare", scratch / "runs", scratch / "runs/3.json"}), exits_with(0, "7.json"));
  EXPECT_THAT(run_vmcost({"report", scratch / "runs", "--out", scratch / "page.html"}), exits_with(0, "7.json"));
  EXPECT_THAT(run_vmcost({"trend", scratch / "runs", "--json", scratch / "runs/7.json"}), exits_with(2, "--json"));
}

TEST_F(ForeignFiles, ADamagedRunThatMayBeTheLatestFailsTheGate) {
  write_history();
  scratch.write("runs/empty.json", "");
  EXPECT_THAT(run_vmcost({"trend", scratch / "runs", "--fail-on-regression"}), exits_with(2, "empty.json"));
  std::filesystem::remove(scratch / "runs/empty.json");
  truncate("runs/3.json");
  EXPECT_THAT(run_vmcost({"trend", scratch / "runs"}), exits_with(2, "3.json"));
  EXPECT_THAT(run_vmcost({"trend", scratch / "runs", "--fail-on-regression"}), exits_with(2, "3.json"));
}

}  // namespace
}  // namespace vmcost::test
