// The subjects against scripts that play benchmark programs.
#include <gmock/gmock.h>

#include "kit/scratch_dir.hpp"
#include "support/exit_code.hpp"
#include "tool/commands/selection_options.hpp"
#include "tool/subjects/benchmark_program.hpp"
#include "tool/subjects/description.hpp"
#include "tool/subjects/suite.hpp"

namespace vmcost::tool {
namespace {

using namespace std::chrono_literals;
using support::InputError;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Subjects : public testing::Test {
 protected:
  std::string script(const std::string& body) const {
    const std::filesystem::path path = scratch.write("bench", "#!/bin/sh\n" + body + '\n');
    permissions(path, std::filesystem::perms::owner_all);
    return path;
  }

  /// What becomes of the case `a` of one of vmcost's programs that does `body` when asked to measure it.
  CaseResult suite_result(const std::string& body) const {
    const std::string describe =
        R"([ "$1" = --describe ] && exec echo '{"context": {}, "cases": [{"name": "a", "question": "q"}]}'; )";
    Suite suite({script(describe + body)}, {});
    return suite.measure(suite.catalog().cases.at(0)).result;
  }

  static std::string prints(const std::string& name) {
    return R"(echo '{"context": {}, "benchmarks": [{"name": ")" + name + R"(", "real_time": 1}]}'; )";
  }

  test::ScratchDir scratch;
};

TEST_F(Subjects, NothingButACleanExitWithTheCaseIsAMeasurement) {
  EXPECT_EQ(suite_result(prints("a")).status, Status::measured);
  EXPECT_EQ(suite_result(prints("other")).status, Status::error);
  EXPECT_EQ(suite_result(R"(echo '{"context": ')").status, Status::error);
  EXPECT_EQ(suite_result("true").status, Status::error);
  EXPECT_EQ(suite_result(prints("a") + "exit 3").status, Status::error);
  EXPECT_EQ(suite_result(prints("a") + "echo first >&2; echo last >&2; exit 1").reason, "exited with code 1: last");
}

TEST_F(Subjects, ASkipFoundOnlyWhenRunningKeepsItsReason) {
  const CaseResult result = suite_result(R"(echo '{"benchmarks": [], "context": {"vmcost_format": "1",
                                            "skipped": [{"name": "a", "reason": "refused"}]}}'; exit 3)");
  EXPECT_EQ(result.status, Status::skipped);
  EXPECT_EQ(result.reason, "refused");
}

TEST_F(Subjects, AnotherProgramsCaseIsSelectedByItsExactName) {
  const std::string path = script("echo 'BM<a[1], b*>/1.5'");
  const BenchmarkProgram program(path, {.min_time = 20ms}, "");
  EXPECT_THAT(program.command(program.catalog().cases.at(0)),
              ElementsAre(path, R"(--benchmark_filter=^BM<a\[1], b\*>/1\.5$)", "--benchmark_min_time=0.02"));
}

TEST(Descriptions, ASettingIsWrongOnlyIfNoProgramTakesIt) {
  const auto describe_two = [](const std::string& first, const std::string& second) {
    const std::string start = R"({"context": {}, "cases": [{"name": "a", "question": "q"}], "unaccepted": [)";
    combine({parse_description(start + first + "]}", ""), parse_description(start + second + "]}", "")}, {});
  };
  const std::string no_axis = R"({"axis": "method", "value": "stor", "axis_known": false, "choices": ["size"]})";
  const std::string no_value = R"({"axis": "method", "value": "stor", "axis_known": true, "choices": ["store"]})";
  const std::string other_value = R"({"axis": "method", "value": "local", "axis_known": true, "choices": ["store"]})";
  EXPECT_NO_THROW(describe_two(no_axis, ""));
  EXPECT_NO_THROW(describe_two(no_value, other_value));
  EXPECT_THAT([&] { describe_two(no_axis, no_axis); }, ThrowsMessage<InputError>(HasSubstr("unknown axis 'method'")));
  EXPECT_THAT([&] { describe_two(no_axis, no_value); }, ThrowsMessage<InputError>(HasSubstr("did you mean 'store'?")));
}

TEST(Sweeps, OfOneAllocatorMultiplyAndOthersAdd) {
  EXPECT_THAT(swept_allocators({"jemalloc:a=1,2", "glibc:x=0:y=-1", "jemalloc:bin_shards=1-9:4,1-9:8"}),
              ElementsAre("jemalloc:a=1:bin_shards=1-9:4", "jemalloc:a=1:bin_shards=1-9:8",
                          "jemalloc:a=2:bin_shards=1-9:4", "jemalloc:a=2:bin_shards=1-9:8", "glibc:x=0:y=-1"));
}

TEST(Sweeps, ThatAreMalformedAreRefused) {
  for (const char* sweep : {"", "glibc", "glibc:a", "glibc:a=", "glibc:a=1,", "glibc:a=1,1", ":a=1", "a=1,2",
                            "glibc:a=1,2:b=3,4", "mine=glibc:a=1,2", "glibc:a=1:a=2,3"}) {
    EXPECT_THROW(swept_allocators({sweep}), InputError) << sweep;
  }
}

TEST(Sweeps, TooLargeToJudgeAreRefusedBeforeTheyAreMade) {
  Words sweeps;
  for (int option = 0; option < 40; ++option) {
    sweeps.push_back("glibc:o" + std::to_string(option) + "=1,2");
  }
  EXPECT_EQ(swept_allocators({sweeps.begin(), sweeps.begin() + 5}).size(), most_swept_sides);
  EXPECT_THAT([&] { swept_allocators(sweeps); }, ThrowsMessage<InputError>(HasSubstr("1099511627776 sides")));
}

}  // namespace
}  // namespace vmcost::tool
