#include "end_to_end/benchmarks/benchmark_run.hpp"
#include "kit/scratch_dir.hpp"

namespace vmcost::test {
namespace {

using testing::HasSubstr;

class BenchmarkOutput : public testing::Test {
 protected:
  support::ProcessResult release(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"--benchmark_out=" + file, "--benchmark_min_time=0s"});
    return run_program("vmcost-release", std::move(arguments));
  }

  ScratchDir dir;
  std::string file = dir / "out.json";
};

TEST_F(BenchmarkOutput, IsStrictJsonWithRepetitionsAndGooglesToolReadsIt) {
  ASSERT_THAT(release({small_stall, "--benchmark_repetitions=3", "--benchmark_context=note=\xff\x1b"}), exits_with(0));
  const nlohmann::json result = read_json(file);
  EXPECT_EQ(result.at("benchmarks").size(), 7U);
  EXPECT_EQ(result.at("context").at("vmcost_format"), "1");
  EXPECT_EQ(result.at("context").at("skipped"), nlohmann::json::array());

  const std::string tool = "/usr/share/benchmark/compare.py";
  const auto compared = run({.argv = {source_path("test/kit/needs"), tool, "python:scipy", "--", "/usr/bin/python3",
                                      tool, "benchmarks", file, file}});
  if (compared.code == 77) {
    GTEST_SKIP() << compared.out;
  }
  EXPECT_THAT(compared, exits_with(0));
  EXPECT_THAT(compared.out, HasSubstr("release/stall/source:heap"));
}

TEST_F(BenchmarkOutput, BadUsageIsExit2AndLeavesTheFileAsItWas) {
  dir.write("out.json", "earlier");
  const std::map<std::string, std::string> causes{{"--benchmark_filter=nothing", "matches no case"},
                                                  {"--benchmark_filter=(", "no regular expression"},
                                                  {"--alocator=glibc", "did you mean '--allocator'"},
                                                  {"--set=size=0", "at least"},
                                                  {"--set=size", "AXIS=VALUE"},
                                                  {"--set=strategy=purge_frist", "did you mean 'purge_first'"},
                                                  {"--profile=fast", "choose from quick, full"},
                                                  {"--benchmark_min_time=soon", "not a duration"},
                                                  {"--benchmark_repetitions=0", "at least 1"},
                                                  {"--benchmark_format=xml", "choose from"},
                                                  {"--benchmark_time_unit=day", "bad value"},
                                                  {"--memory-limit", "needs a value"}};
  for (const auto& [argument, cause] : causes) {
    EXPECT_THAT(release({argument}), exits_with(2, cause)) << argument;
  }
  EXPECT_EQ(dir.read("out.json"), "earlier");
}

TEST_F(BenchmarkOutput, ARunThatMeasuredNothingIsExit3AndIsSavedBesideTheEarlierFile) {
  dir.write("out.json", "earlier");
  EXPECT_THAT(release({small_stall, "--memory-limit=1M"}), exits_with(3, "needs 4.00 MiB (4194304 bytes)"));
  EXPECT_EQ(dir.read("out.json"), "earlier");
  EXPECT_THAT(read_json(file + ".failed").at("benchmarks"), testing::IsEmpty());
}

TEST_F(BenchmarkOutput, ASkippedCaseIsListedAndIsNoRow) {
  const std::string too_large = stall_case("source:heap/strategy:direct/bystander:mmap/pages:small", "1024TiB");
  ASSERT_THAT(release({small_stall, too_large, "--benchmark_repetitions=2"}), exits_with(0));
  const nlohmann::json result = read_json(file);
  EXPECT_THAT(result.at("context").at("skipped").at(0).at("name").get<std::string>(), HasSubstr("size:1PiB"));
  EXPECT_THAT(result.at("benchmarks").dump(), testing::Not(HasSubstr("1PiB")));
}

TEST_F(BenchmarkOutput, AnUnwritableFileIsFoundBeforeAnythingRuns) {
  file = dir / "missing/out.json";
  const auto result = release({small_stall});
  EXPECT_THAT(result, exits_with(2, "cannot write"));
  EXPECT_EQ(result.out, "");
}

TEST_F(BenchmarkOutput, CsvHasTheColumnsOfEveryCase) {
  const std::string no_bystander = stall_case("source:heap/strategy:direct/bystander:none/pages:small");
  ASSERT_THAT(release({no_bystander, small_stall, "--benchmark_out_format=csv"}), exits_with(0));
  EXPECT_THAT(dir.read("out.json"), testing::ContainsRegex("^name,iterations,real_time,[^\n]*stall_max_ns"));
}

TEST_F(BenchmarkOutput, FitsATerminalAndIsGooglesOwnInAPipe) {
  const std::vector<std::string> argv{program("vmcost-release"), "--benchmark_filter=stall/source:heap",
                                      "--set=size=1M",           "--set=pages=small",
                                      "--benchmark_min_time=1x", "--benchmark_repetitions=2"};
  const auto shown =
      run({.argv = {"script", "-qec", "stty cols 72; exec 2>&-; " + support::shell_line(argv), "/dev/null"},
           .environment = {{"SHELL", "/bin/sh"}}});
  EXPECT_THAT(shown.out, testing::ContainsRegex("\n  purge_first .* [0-9.]+ [num]?s .*% +median"));
  EXPECT_THAT(shown.out, testing::Not(testing::ContainsRegex("[^\r\n]{73}")));
  EXPECT_THAT(run({.argv = argv}).out, HasSubstr("stall_p99_ns="));
}

TEST_F(BenchmarkOutput, NamesDependOnNoBudgetAndListingWritesNothing) {
  const auto listed = release({"--benchmark_list_tests"});
  EXPECT_THAT(listed.out, HasSubstr("release/stall/source:heap/strategy:direct/bystander:mmap/pages:small/size:64MiB/"
                                    "threads:1/iterations:1/manual_time\n"));
  EXPECT_EQ(release({"--benchmark_list_tests=true", "--benchmark_min_time=9"}).out, listed.out);
  EXPECT_FALSE(std::filesystem::exists(file));
}

}  // namespace
}  // namespace vmcost::test
