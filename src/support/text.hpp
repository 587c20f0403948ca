#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vmcost::support {

/// The pieces between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);

/// `text` with control characters (C0, DEL and C1) spelled as `\xNN`, so that a terminal shows them and obeys none.
std::string printable(std::string_view text);

/// The end of a message about an unknown word: "did you mean 'x'?" when a choice is close, else the list of choices.
std::string suggest(std::string_view word, const std::vector<std::string>& choices);

}  // namespace vmcost::support
