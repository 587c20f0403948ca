#include "text/terminal_text.hpp"

#include <algorithm>
#include <array>
#include <clocale>
#include <cwchar>

#include <fmt/format.h>

#include "support/text.hpp"

namespace vmcost::inline text {
namespace {

/// A name may be broken after one of these.
constexpr std::string_view joints = "/,";

struct Character {
  std::size_t bytes = 1;
  std::size_t columns = 1;
  bool safe = true;
};

bool reorders_text(wchar_t code) { return (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069); }

Character first_character(std::string_view text) {
  if (static_cast<unsigned char>(text.front()) < 0x80) {
    return {};
  }
  // The C library has the width tables. Without this locale, every byte beyond ASCII is spelled out.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);  // NOLINT(misc-misplaced-const)
  if (utf8 == nullptr) {
    return {.safe = false};
  }
  locale_t before = uselocale(utf8);
  wchar_t code = 0;
  std::mbstate_t state{};
  const std::size_t bytes = std::mbrtowc(&code, text.data(), text.size(), &state);
  const int columns = wcwidth(code);
  uselocale(before);
  if (bytes > 4 || code > 0x10ffff) {
    return {.safe = false};
  }
  return {bytes, columns < 0 ? 1 : static_cast<std::size_t>(columns), !reorders_text(code)};
}

/// Whether the space at that place stands between a number and its unit, as in "8.98 ms".
bool is_within_figure(std::string_view text, std::size_t space) {
  static constexpr std::array<std::string_view, 9> units{"ns", "us", "ms", "s", "B", "KiB", "MiB", "GiB", "TiB"};
  const std::string_view after = text.substr(space + 1);
  return text[space - 1] >= '0' && text[space - 1] <= '9' &&
         std::ranges::find(units, after.substr(0, after.find_first_of(" .,;:)"))) != units.end();
}

/// How many bytes of `text` go on a line of `width`. Never 0 for text that is not empty.
std::size_t line_length(std::string_view text, std::size_t width) {
  const std::size_t fitting = first_columns(text, width).size();
  if (fitting == text.size()) {
    return fitting;
  }
  if (const std::size_t space = text.rfind(' ', fitting); space != std::string_view::npos && space > 0) {
    const std::size_t earlier = text.rfind(' ', space - 1);
    return is_within_figure(text, space) && earlier != std::string_view::npos && earlier > 0 ? earlier : space;
  }
  const std::size_t joint = text.find_last_of(joints, fitting - 1);
  return joint == std::string_view::npos ? fitting : joint + 1;
}

std::string_view take_line(std::string_view& text, std::size_t width) {
  const std::string_view line = text.substr(0, line_length(text, width));
  text.remove_prefix(std::min(text.find_first_not_of(' ', line.size()), text.size()));
  return line.substr(0, line.find_last_not_of(' ') + 1);
}

}  // namespace

std::string harmless(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const Character next = first_character(text);
    for (const char byte : text.substr(0, next.bytes)) {
      shown += next.safe ? std::string(1, byte) : fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
    text.remove_prefix(next.bytes);
  }
  return support::printable(shown);
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const Character next = first_character(text);
    width += next.columns;
    text.remove_prefix(next.bytes);
  }
  return width;
}

std::string_view first_columns(std::string_view text, std::size_t width) {
  std::size_t fitting = 0;
  for (std::size_t used = 0; fitting < text.size();) {
    const Character next = first_character(text.substr(fitting));
    used += next.columns;
    if (used > width && fitting > 0) {
      break;
    }
    fitting += next.bytes;
  }
  return text.substr(0, fitting);
}

std::size_t widest_word(std::string_view text) {
  std::size_t widest = 0;
  for (std::size_t start = 0, i = 0; i < text.size(); ++i) {
    if (text[i] == ' ' || joints.find(text[i]) != std::string_view::npos || i + 1 == text.size()) {
      widest = std::max(widest, display_width(text.substr(start, i - start + (text[i] == ' ' ? 0 : 1))));
      start = i + 1;
    }
  }
  return widest;
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  do {
    lines.emplace_back(take_line(text, width));
  } while (!text.empty());
  return lines;
}

std::string paragraph(std::string_view text, std::size_t indent, std::size_t hanging, std::size_t width) {
  std::string lines;
  for (const std::string& given : support::split(text, '\n')) {
    const std::string shown = harmless(given);
    std::string_view rest = shown;
    lines += rest.empty() ? "\n" : "";
    for (std::size_t margin = indent; !rest.empty(); margin = indent + hanging) {
      lines.append(margin, ' ').append(take_line(rest, std::max(width, margin + 1) - margin)) += '\n';
    }
  }
  return lines;
}

}  // namespace vmcost::inline text
