// Lays a document out. A block with no text, and a table with no rows, leave no trace.
#pragma once

#include <string>
#include <string_view>

#include "text/document.hpp"

namespace vmcost::inline text {

std::string to_terminal(const Document& document, std::size_t width = page_width);

/// In GitHub's dialect.
std::string to_markdown(const Document& document);

/// Elements for the body of a page. A page is passed on, so all of its text goes through without_folders.
std::string to_html(const Document& document);

std::string markdown_table(const Table& table);

/// `plain` escaped so that Markdown shows it as it is, in a cell or a sentence.
std::string markdown_text(std::string_view plain);

/// Each path that leads out of the working folder begins with `./` in place of its folders. Those of the system stay.
std::string without_folders(std::string_view plain);

/// `plain` escaped for an element or a quoted attribute.
std::string html_text(std::string_view plain);

}  // namespace vmcost::inline text
