#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "end_to_end/kit/programs.hpp"
#include "kit/scratch_dir.hpp"

namespace vmcost::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Compare : public testing::Test {
 protected:
  std::string write(const std::string& name, double time, int rounds = 5) const {
    json rows = json::array();
    for (int round = 0; round < rounds; ++round) {
      rows.push_back({{"name", "größe"}, {"real_time", time * (1 + (round * 0.01))}, {"time_unit", "ms"}});
    }
    return scratch.write(name, json{{"context", {{"allocator_label", "glibc"}}}, {"benchmarks", rows}}.dump());
  }

  ScratchDir scratch;
};

TEST_F(Compare, ARegressionFailsOnlyAGate) {
  const std::string before = write("old.json", 1);
  const std::string after = write("new.json", 2);
  EXPECT_THAT(run_vmcost({"compare", before, after}), exits_with(0));
  EXPECT_THAT(run_vmcost({"compare", before, after, "--fail-on-regression", "--threshold", "150%"}), exits_with(0));

  const auto gated = run_vmcost({"compare", before, after, "--fail-on-regression", "--json", scratch / "out.json"});
  EXPECT_THAT(gated, exits_with(1));
  EXPECT_THAT(gated.out, HasSubstr("cannot tell drift from change"));
  const json row = read_json(scratch / "out.json").at("comparisons").at(0);
  EXPECT_EQ(row.at("name"), "größe");
  EXPECT_EQ(row.at("metric"), "real_time");
  EXPECT_EQ(row.at("baseline"), "glibc");
  EXPECT_EQ(row.at("verdict"), "worse");
  EXPECT_NEAR(row.at("ratio"), 2, 1e-9);
  EXPECT_LT(row.at("ci").at(0), 2);
  EXPECT_GT(row.at("ci").at(1), 2);
}

TEST_F(Compare, AGateThatCanJudgeNothingSaysSo) {
  const auto result = run_vmcost({"compare", write("old.json", 1, 1), write("new.json", 9, 1), "--fail-on-regression"});
  EXPECT_THAT(result, exits_with(3));
  EXPECT_THAT(result.out, HasSubstr("The gate cannot tell"));
}

TEST_F(Compare, TheNewRunIsNoPartOfItsOwnHistory) {
  for (int day = 1; day <= 6; ++day) {
    write(fmt::format("runs/{}/glibc.json", day), day == 6 ? 2 : 1 + (day * 0.01));
  }
  const auto result = run_vmcost({"compare", scratch / "runs", scratch / "runs/6", "--fail-on-regression"});
  EXPECT_THAT(result, exits_with(1));
  EXPECT_THAT(result.out, HasSubstr("between 5 earlier runs"));
}

TEST_F(Compare, BadInputIsExit2AndCostsNoFile) {
  const std::string good = write("good.json", 1);
  const std::string contents = scratch.read("good.json");
  EXPECT_THAT(run_vmcost({"compare", good, scratch.write("empty.json", "")}),
              exits_with(2, "empty.json: the file is empty"));
  EXPECT_THAT(run_vmcost({"compare", good, good, "--json", good}), exits_with(2, "--json"));
  EXPECT_THAT(run_vmcost({"compare", good, good, "--threshold", "5"}), exits_with(2, "write 5%"));
  EXPECT_THAT(run_vmcost({"compare", good, good, "--format", "markdwon"}), exits_with(2, "did you mean 'markdown'"));
  EXPECT_EQ(scratch.read("good.json"), contents);
}

}  // namespace
}  // namespace vmcost::test
