// `trend`, `export` and `report`, on files. What the page does in a browser is tested in test/page.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "end_to_end/kit/programs.hpp"
#include "kit/scratch_dir.hpp"

namespace vmcost::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Presenting : public testing::Test {
 protected:
  std::string write_run(const std::string& file, int day, double time, const std::string& name = "BM_copy/64") const {
    const json row{{"name", name}, {"run_type", "iteration"}, {"real_time", time}, {"time_unit", "us"}};
    const json context{{"date", fmt::format("2025-03-{:02}T10:00:00+00:00", day)}, {"executable", "./my bench"}};
    return dir.write(file, json{{"context", context}, {"benchmarks", {row}}}.dump());
  }

  /// Twenty runs that slow down on the fifteenth day. Their names sort against their dates.
  std::string write_history() const {
    for (int day = 1; day <= 20; ++day) {
      write_run(fmt::format("history/{}.json", 99 - day), day, (day < 15 ? 100 : 130) + (day % 3));
    }
    return dir / "history";
  }

  ScratchDir dir;
};

TEST_F(Presenting, TrendOrdersRunsByDateAndGatesOnlyWhenAsked) {
  const std::string history = write_history();
  const std::string out = dir / "history/changes.json";
  EXPECT_THAT(run_vmcost({"trend", history, "--json", out}), exits_with(0));
  EXPECT_THAT(run_vmcost({"trend", history, "--json", out, "--fail-on-regression"}), exits_with(1));
  const json changes = read_json(out).at("changes");
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(changes[0]["name"], "BM_copy/64");
  EXPECT_EQ(changes[0]["metric"], "real_time");
  EXPECT_EQ(changes[0]["file"], history + "/84.json");
  EXPECT_NEAR(changes[0]["ratio"].get<double>(), 1.3, 0.01);

  EXPECT_THAT(run_vmcost({"trend", history, "--fail-on-regression", "--threshold", "50%"}), exits_with(0));
  EXPECT_THAT(run_vmcost({"trend", history, "--fail-on-regression", "--recent", "5"}), exits_with(0));
  EXPECT_THAT(run_vmcost({"trend", history + "/84.json", "--fail-on-regression"}), exits_with(3));
}

TEST_F(Presenting, BadInputNamesItsCause) {
  const std::string file = write_run("a.json", 1, 100);
  const std::string empty = dir.write("empty.json", "");
  const std::string page = dir / "page.html";
  EXPECT_THAT(run_vmcost({"trend", file, "--metric", "real_tmie"}), exits_with(2, "did you mean 'real_time'"));
  EXPECT_THAT(run_vmcost({"trend", file, "--recent", "2"}), exits_with(2, "at least 3"));
  EXPECT_THAT(run_vmcost({"trend", dir.path()}), exits_with(2, "empty.json: the file is empty"));
  EXPECT_THAT(run_vmcost({"export", file, "--format", "cvs"}), exits_with(2, "did you mean 'csv'"));
  EXPECT_THAT(run_vmcost({"report", empty, "--out", page}), exits_with(2, "the file is empty"));
  EXPECT_THAT(run_vmcost({"report", file, "--out", dir / "no/such/page.html"}), exits_with(2, "no/such"));
  EXPECT_FALSE(std::filesystem::exists(page));
}

TEST_F(Presenting, TrendDoesNotGuessWhereAnUndatedRunBelongs) {
  dir.write("undated.json", R"({"benchmarks": [{"name": "BM_a", "real_time": 1}]})");
  EXPECT_THAT(run_vmcost({"trend", dir.path()}), exits_with(0, "in the order of their paths"));
  write_run("dated.json", 1, 100);
  EXPECT_THAT(run_vmcost({"trend", dir.path()}), exits_with(2, "undated.json: it has no place"));
}

TEST_F(Presenting, NoOutputReplacesAnInput) {
  const std::string file = write_run("results.txt", 1, 100);
  const std::string before = dir.read("results.txt");
  EXPECT_THAT(run_vmcost({"trend", file, "--json", file}), exits_with(2, "would be lost"));
  EXPECT_THAT(run_vmcost({"report", file, "--out", file}), exits_with(2, "would be lost"));
  EXPECT_EQ(dir.read("results.txt"), before);
}

TEST_F(Presenting, ExportNamesCasesByTheirLabelOnlyForAFolder) {
  const std::string file = write_run("one/a.json", 1, 100);
  EXPECT_EQ(json::parse(run_vmcost({"export", file, "--format", "bencher"}).out),
            json::parse(R"({"BM_copy/64": {"latency": {"value": 100000}}})"));
  EXPECT_EQ(json::parse(run_vmcost({"export", dir / "one", "--format", "github-action"}).out).at(0).at("name"),
            "a/BM_copy/64");
  write_run("two/a.json", 2, 100);
  EXPECT_THAT(run_vmcost({"export", dir.path(), "--format", "bencher"}), exits_with(2, "one run at a time"));
  EXPECT_THAT(run_vmcost({"export", dir.path(), "--format", "csv"}), exits_with(0));
}

TEST_F(Presenting, ExportOfNothingMeasuredFails) {
  const auto file = dir.write("a.json", R"({"benchmarks": [{"name": "BM_a", "error_occurred": true,
                                            "error_message": "no disk", "real_time": 0, "time_unit": "ns"}]})");
  const auto result = run_vmcost({"export", file});
  EXPECT_THAT(result, exits_with(3, "no disk"));
  EXPECT_EQ(result.out, "");
}

TEST_F(Presenting, ReportPrintsItsFindingsAndKeepsMarkupOutOfThePage) {
  const std::string file = write_run("a.json", 1, 100, "BM<!--</script><b>{{data}}");
  const auto result = run_vmcost({"report", file, "--out", dir / "page.html", "--title", "<b>{{script}}"});
  EXPECT_THAT(result, exits_with(0));
  EXPECT_THAT(result.out, HasSubstr("BM<!--</script><b>{{data}} takes 100 us"));
  EXPECT_THAT(result.out, HasSubstr("Report: " + (dir / "page.html").string()));
  const std::string page = dir.read("page.html");
  EXPECT_THAT(page, HasSubstr("<h1>&lt;b&gt;{{script}}</h1>"));
  EXPECT_EQ(page.find("<b>"), std::string::npos);
  EXPECT_EQ(page.find("<!--"), std::string::npos);
}

}  // namespace
}  // namespace vmcost::test
