#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/text.hpp"
#include "text/writers.hpp"

namespace vmcost::inline text {
namespace {

bool begins_own_path(std::string_view rest) {
  constexpr std::array systems{"//", "/bin/", "/dev/", "/lib/", "/lib64/", "/proc/", "/sys/", "/usr/"};
  const auto begins_with = [&](std::string_view start) { return rest.starts_with(start); };
  return std::ranges::any_of(std::array{"/", "~/", "./", "../"}, begins_with) &&
         std::ranges::none_of(systems, begins_with);
}

/// A long name may wrap after a slash.
std::string breakable(std::string_view plain) {
  return fmt::to_string(fmt::join(support::split(html_text(plain), '/'), "/<wbr>"));
}

std::string element(std::string_view tag, std::string_view attributes, std::string_view plain) {
  return plain.empty() ? "" : fmt::format("<{0}{1}>{2}</{0}>\n", tag, attributes, breakable(plain));
}

std::string_view class_of(const Column& column) { return column.align == Align::right ? R"( class="number")" : ""; }

std::string table_head(const Table& table) {
  std::string groups;
  for (const ColumnSpan span : spans_of(table)) {
    const std::string& group = table.columns[span.first].group;
    groups += group.empty() ? "<td></td>"
                            : fmt::format(R"(<th scope="colgroup" colspan="{}">{}</th>)", span.count, breakable(group));
  }
  std::string headings;
  for (const Column& column : table.columns) {
    headings += fmt::format(R"(<th scope="col"{}>{}</th>)", class_of(column), breakable(column.heading));
  }
  const auto row_if_any = [&](std::string Column::* words, const std::string& cells) {
    return std::ranges::all_of(table.columns, &std::string::empty, words) ? "" : "<tr>" + cells + "</tr>";
  };
  return row_if_any(&Column::group, groups) + row_if_any(&Column::heading, headings);
}

std::string table_row(const Table& table, std::size_t index) {
  std::string html;
  if (const auto caption = table.captions.find(index); caption != table.captions.end()) {
    html = fmt::format(R"(<tr><th class="caption" colspan="{}">{}</th></tr>)", table.columns.size(),
                       breakable(caption->second));
  }
  const std::vector<std::string>& row = table.rows[index];
  if (row.empty()) {
    return html;
  }
  html += "<tr>";
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const std::string cell = i < row.size() ? breakable(row[i]) : "";
    html += fmt::format("<td{}>{}</td>", class_of(table.columns[i]),
                        table.stressed.contains({index, i}) ? "<strong>" + cell + "</strong>" : cell);
  }
  return html + "</tr>\n";
}

struct HtmlWriter {
  std::string operator()(const Heading& heading) const { return element("h3", "", heading.text); }
  std::string operator()(const Paragraph& words) const { return element("p", "", words.text); }
  std::string operator()(const Note& note) const { return element("p", R"( class="note")", note.text); }

  std::string operator()(const Snippet& snippet) const {
    return element("p", R"( class="lead")", snippet.lead) +
           (snippet.code.empty() ? "" : "<pre><code>" + html_text(snippet.code) + "</code></pre>\n");
  }

  std::string operator()(const Table& table) const {
    std::string rows;
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
      rows += table_row(table, i);
    }
    constexpr std::string_view frame =
        R"(<div class="scroll" tabindex="0"><table class="plain"><thead>{}</thead><tbody>{}</tbody></table></div>)";
    return rows.empty() ? "" : fmt::format(frame, table_head(table), rows) + '\n';
  }

  std::string operator()(const Figure& figure) const {
    return fmt::format(R"(<figure data-kind="{}" data-plot='{}'><figcaption>{}{}</figcaption></figure>)",
                       html_text(figure.kind), in_apostrophes(figure.json), element("h4", "", figure.title),
                       (*this)(Note{figure.caption}));
  }

  std::string operator()(const Details& details) const {
    std::string items;
    for (const std::string& line : details.lines) {
      items += "<li><code>" + breakable(line) + "</code></li>";
    }
    return "<details>" + element("summary", "", details.summary) + "<ol>" + items + "</ol></details>\n";
  }

  /// The picture comes first, and the figures after it.
  std::string operator()(const Finding& finding) const {
    std::string html = element("p", R"( class="topic")", finding.topic) + element("h3", "", finding.sentence);
    for (const Figure& figure : finding.figures) {
      html += (*this)(figure);
    }
    html += (*this)(finding.table);
    for (const std::string& note : finding.notes) {
      html += (*this)(Note{note});
    }
    for (const Snippet& advice : finding.advice) {
      html += (*this)(advice);
    }
    return "<article class=\"card\">\n" + html + "</article>\n";
  }

  /// JSON is full of quotation marks, which need no escape between apostrophes.
  static std::string in_apostrophes(std::string_view json) {
    std::string html;
    for (const char c : without_folders(json)) {
      html += c == '&' || c == '\'' || c == '<' ? html_text({&c, 1}) : std::string(1, c);
    }
    return html;
  }
};

}  // namespace

std::string without_folders(std::string_view plain) {
  constexpr std::string_view openers = " \"'=:,(";
  std::string kept;
  bool is_quoted = false;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const bool begins_word = i == 0 || openers.find(plain[i - 1]) != std::string_view::npos;
    if (begins_word && begins_own_path(plain.substr(i))) {
      // Within a shell's quotes, a space is part of the path.
      const std::string_view path = plain.substr(i, plain.find_first_of(is_quoted ? "\"'\\" : " \"'\\:,", i) - i);
      if (const std::size_t name = path.rfind('/'); name > 0) {
        kept += '.';
        i += name;
      }
    }
    // An apostrophe after a letter, as in "thread's", opens nothing.
    is_quoted = is_quoted ? plain[i] != '\'' && plain[i] != '"' : begins_word && plain[i] == '\'';
    kept += plain[i];
  }
  return kept;
}

std::string html_text(std::string_view plain) {
  static const std::map<char, std::string_view> entities{
      {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&#39;"}};
  std::string html;
  for (const char c : harmless(without_folders(plain))) {
    const auto entity = entities.find(c);
    html += entity == entities.end() ? std::string_view(&c, 1) : entity->second;
  }
  return html;
}

std::string to_html(const Document& document) {
  std::string html;
  for (const Block& block : document) {
    html += std::visit(HtmlWriter(), block);
  }
  return html;
}

}  // namespace vmcost::inline text
