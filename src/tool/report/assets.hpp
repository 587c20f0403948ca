// The files of page/ and Chart.js, which cmake/EmbedPage.cmake turns into these at build time.
#pragma once

#include <string_view>

namespace vmcost::tool::assets {

extern const std::string_view page;
extern const std::string_view style;
extern const std::string_view script;
extern const std::string_view library;

}  // namespace vmcost::tool::assets
