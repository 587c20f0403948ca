// Text as a terminal shows it. No function here depends on the user's locale.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vmcost::inline text {

/// No line of output is wider, but for commands and paths, which must stay whole to be pasted.
inline constexpr std::size_t page_width = 100;

/// As support::printable, and also spells out bytes that are not UTF-8 and the marks that reorder text.
std::string harmless(std::string_view text);

/// Columns taken by harmless text: two for a wide character, none for a combining one.
std::size_t display_width(std::string_view text);

/// As much of harmless text as fits in `width`, but at least one character.
std::string_view first_columns(std::string_view text, std::size_t width);

/// The least width at which `wrap` breaks no word.
std::size_t widest_word(std::string_view text);

/// Harmless text as lines of at most `width`, broken at spaces, or else after the slashes and commas of a name. Only a
/// word that is wider than a line is cut.
std::vector<std::string> wrap(std::string_view text, std::size_t width);

/// Any text, made harmless but for its newlines, wrapped to the page and ended with a newline. The lines that wrapping
/// adds are indented by a further `hanging`.
std::string paragraph(std::string_view text, std::size_t indent = 0, std::size_t hanging = 0,
                      std::size_t width = page_width);

}  // namespace vmcost::inline text
