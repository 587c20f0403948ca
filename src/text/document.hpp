// The one model of what is shown. A result is put into words once, as a document, and writers.hpp lays that out for a
// terminal, as Markdown or as HTML. All text is plain, and may be anybody's: the writers keep it from being obeyed.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "text/table.hpp"

namespace vmcost::inline text {

struct Heading {
  std::string text;
};

struct Paragraph {
  std::string text;
};

/// Small print, such as a footnote.
struct Note {
  std::string text;
};

/// A line to copy, which is never wrapped, after the words that lead to it.
struct Snippet {
  std::string lead;
  std::string code;
};

/// A plot, which only a page shows. Its script calls `plotDrawers[kind]` with the parsed data.
struct Figure {
  std::string kind;
  std::string title;
  std::string caption;
  std::string json;
};

/// Lines that only a page shows, and only when the reader opens them, such as a stack.
struct Details {
  std::string summary;
  std::vector<std::string> lines;
};

/// One thing that the results show, and what it rests on. All but the sentence may be empty.
struct Finding {
  /// A word or two, which a page puts above the sentence.
  std::string topic;
  /// It must make sense alone, since a short summary shows nothing else.
  std::string sentence;
  Table table;
  std::vector<std::string> notes;
  /// What to do, with its price.
  std::vector<Snippet> advice;
  std::vector<Figure> figures;
};

using Block = std::variant<Heading, Paragraph, Note, Snippet, Table, Figure, Details, Finding>;
using Document = std::vector<Block>;

inline void append(Document& document, const Document& more) {
  document.insert(document.end(), more.begin(), more.end());
}

}  // namespace vmcost::inline text
