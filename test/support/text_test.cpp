#include "support/text.hpp"

#include <gmock/gmock.h>

namespace vmcost::support {
namespace {

TEST(Text, SplitKeepsEmptyPieces) { EXPECT_THAT(split("a,,b,", ','), testing::ElementsAre("a", "", "b", "")); }

TEST(Text, ControlCharactersAreSpelledAndLettersKept) {
  EXPECT_EQ(printable("\x1b[2Jgröße\xc2\x9b\n"), "\\x1b[2Jgröße\\x9b\\x0a");
}

TEST(Text, SuggestsACloseChoiceOrListsThemAll) {
  EXPECT_EQ(suggest("szie", {"source", "size"}), "did you mean 'size'?");
  EXPECT_EQ(suggest("colour", {"pages", "size"}), "choose from pages, size");
}

}  // namespace
}  // namespace vmcost::support
