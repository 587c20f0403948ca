#include <cctype>

#include "text/writers.hpp"

namespace vmcost::inline text {
namespace {

/// Each block ends with a blank line.
struct MarkdownWriter {
  static std::string block(std::string_view before, const std::string& words, std::string_view after = "") {
    return words.empty() ? "" : std::string(before) + markdown_text(words) + std::string(after) + "\n\n";
  }

  std::string operator()(const Heading& heading) const { return block("### ", heading.text); }
  std::string operator()(const Paragraph& words) const { return block("", words.text); }
  std::string operator()(const Note& note) const { return block("", note.text); }
  std::string operator()(const Table& table) const { return table.rows.empty() ? "" : markdown_table(table) + '\n'; }
  std::string operator()(const Figure& /*figure*/) const { return ""; }
  std::string operator()(const Details& /*details*/) const { return ""; }

  /// Indented, because no text can end such a block, as backticks would end a fenced one.
  std::string operator()(const Snippet& snippet) const {
    return block("", snippet.lead) + (snippet.code.empty() ? "" : "    " + harmless(snippet.code) + "\n\n");
  }

  std::string operator()(const Finding& finding) const {
    std::string written = block("**", finding.sentence, "**") + (*this)(finding.table);
    for (const std::string& note : finding.notes) {
      written += block("", note);
    }
    for (const Snippet& advice : finding.advice) {
      written += (*this)(advice);
    }
    return written;
  }
};

}  // namespace

std::string to_markdown(const Document& document) {
  std::string written;
  for (const Block& block : document) {
    written += std::visit(MarkdownWriter(), block);
  }
  return written.substr(0, written.size() - 1);
}

std::string markdown_text(std::string_view plain) {
  const std::string shown = harmless(plain);
  const auto is_word = [&](std::size_t i) {
    return i < shown.size() && std::isalnum(static_cast<unsigned char>(shown[i])) != 0;
  };
  std::string escaped;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    const bool inside_word = i > 0 && is_word(i - 1) && is_word(i + 1);
    if (shown[i] == '<') {
      escaped += "&lt;";
    } else if (shown[i] == '&') {
      escaped += "&amp;";
    } else if (std::string_view("\\`*[]>|~#$").find(shown[i]) != std::string_view::npos ||
               (shown[i] == '_' && !inside_word)) {
      escaped += {'\\', shown[i]};
    } else {
      escaped += shown[i];
    }
  }
  return escaped;
}

std::string markdown_table(const Table& table) {
  std::string lines = "|";
  std::string rule = "|";
  for (const Column& column : table.columns) {
    lines += ' ' + markdown_text(column.group.empty() ? column.heading : column.group + ' ' + column.heading) + " |";
    rule += column.align == Align::right ? "---:|" : "---|";
  }
  lines += '\n' + rule + '\n';
  for (std::size_t index = 0; index < table.rows.size(); ++index) {
    const std::vector<std::string>& row = table.rows[index];
    if (const auto caption = table.captions.find(index); caption != table.captions.end()) {
      lines += "| **" + markdown_text(caption->second) + "** |\n";
    }
    if (row.empty()) {
      continue;
    }
    lines += '|';
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      lines += ' ' + (i < row.size() ? markdown_text(row[i]) : "") + " |";
    }
    lines += '\n';
  }
  return lines;
}

}  // namespace vmcost::inline text
