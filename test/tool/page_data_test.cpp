#include "tool/report/page_data.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tool/invented_runs.hpp"

namespace vmcost::tool {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> flags_with(const invented::Metric& counter) {
  const std::vector runs{invented::run_of("glibc", {invented::measured("a/b", {{"real_time", {5, 5, 5}}, counter})})};
  return nlohmann::json::parse(page_data(Report({.runs = runs}))).at("rows").at(0).at("flags");
}

TEST(PageData, FlagsARowForWhatHappenedInAnyRound) {
  EXPECT_THAT(flags_with({"oversubscribed", {0, 0, 1}}), ElementsAre("oversubscribed"));
  EXPECT_THAT(flags_with({"prebacked_ratio", {0, 0, 1}}), ElementsAre("prebacked"));
  EXPECT_THAT(flags_with({"sound", {1, 1, 0}}), ElementsAre("unsound"));
}

TEST(PageData, HasNoFolderOfALibraryAndKeepsNamesakesApart) {
  std::vector<tool::Run> runs;
  for (const std::string build : {"old", "new"}) {
    tool::Run& run = runs.emplace_back(invented::run_of("home_Ann_Smith_" + build + "_libx.so",
                                                        {invented::measured("a/b", {{"real_time", {5, 5, 5}}})}));
    run.context.set("allocator_spec", "/home/Ann Smith/" + build + "/libx.so");
  }
  const std::string data = page_data(Report({.runs = runs}));
  EXPECT_THAT(data, testing::Not(testing::HasSubstr("Smith")));
  EXPECT_THAT(data, testing::AllOf(testing::HasSubstr(R"("libx.so")"), testing::HasSubstr(R"("2_libx.so")")));
}

TEST(PageData, DoesNotFlagAnOrdinaryRow) {
  EXPECT_THAT(flags_with({"oversubscribed", {0, 0, 0}}), IsEmpty());
  EXPECT_THAT(flags_with({"prebacked_ratio", {0, 0.01, 0}}), IsEmpty());
  EXPECT_THAT(flags_with({"sound", {1, 1, 1}}), IsEmpty());
}

}  // namespace
}  // namespace vmcost::tool
