#include "text/writers.hpp"

namespace vmcost::inline text {
namespace {

struct TerminalWriter {
  std::size_t width;
  std::size_t indent = 0;

  std::string lines(const std::string& words, std::size_t hanging = 0) const {
    return words.empty() ? "" : paragraph(harmless(words), indent, hanging, width);
  }

  std::string operator()(const Heading& heading) const { return lines(heading.text, 2); }
  std::string operator()(const Paragraph& block) const { return lines(block.text); }
  std::string operator()(const Note& note) const { return lines(note.text, 2); }
  std::string operator()(const Figure& /*figure*/) const { return ""; }
  std::string operator()(const Details& /*details*/) const { return ""; }

  std::string operator()(const Snippet& snippet) const {
    const std::string code = std::string(indent + 2, ' ') + harmless(snippet.code) + '\n';
    return lines(snippet.lead) + (snippet.code.empty() ? "" : code);
  }

  std::string operator()(Table table) const {
    table.indent += indent;
    return table.rows.empty() ? "" : terminal_table(table, width);
  }

  std::string operator()(const Finding& finding) const {
    const TerminalWriter inner{width, indent + 2};
    std::string written = lines(finding.sentence) + inner(finding.table);
    for (const std::string& note : finding.notes) {
      written += inner(Note{note});
    }
    for (const Snippet& advice : finding.advice) {
      written += inner(advice);
    }
    return written;
  }
};

}  // namespace

std::string to_terminal(const Document& document, std::size_t width) {
  std::string written;
  const Block* last = nullptr;
  for (const Block& block : document) {
    const std::string lines = std::visit(TerminalWriter{width}, block);
    if (lines.empty()) {
      continue;
    }
    // A blank line parts two blocks, but a heading holds on to what follows it, and a note to what it explains.
    const bool is_joined =
        last == nullptr || std::holds_alternative<Heading>(*last) || std::holds_alternative<Note>(block);
    written += (is_joined ? "" : "\n") + lines;
    last = &block;
  }
  return written;
}

}  // namespace vmcost::inline text
