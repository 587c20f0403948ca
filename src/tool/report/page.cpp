#include "tool/report/page.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/output_file.hpp"
#include "text/wording.hpp"
#include "text/writers.hpp"
#include "tool/comparison/track.hpp"
#include "tool/report/assets.hpp"
#include "tool/report/page_data.hpp"

namespace vmcost::tool {
namespace {

std::string sections_html(const Report& report) {
  std::string html;
  for (const std::vector<Section>* sections : {&report.scorecards, &report.sections}) {
    for (const auto& [id, title, body] : *sections) {
      html += fmt::format("<section id=\"{}\">\n<h2>{}</h2>\n<div>\n{}</div>\n</section>\n", id, html_text(title),
                          to_html(body));
    }
  }
  return html.empty() ? to_html({Paragraph{"There are no findings, because no case has a figure to rest one on."}})
                      : html;
}

/// The facts on which all the runs agree, and what is missing from them.
std::string subtitle(const Report& report) {
  std::vector<std::string> parts;
  const auto add_if_shared = [&](std::string_view prefix, const auto& fact_of) {
    std::set<std::string> facts;
    for (const NamedRun& named : report.shown) {
      facts.insert(fact_of(named.run->context));
    }
    if (facts.size() == 1 && !facts.begin()->empty()) {
      parts.push_back(std::string(prefix) + *facts.begin());
    }
  };
  add_if_shared("", hardware_of);
  add_if_shared("Linux ", [](const Context& context) { return context.find("kernel").value_or(""); });
  add_if_shared("huge pages: ", [](const Context& context) { return context.find("thp_enabled").value_or(""); });
  add_if_shared("", [](const Context& context) {
    const std::string date = context.find("date").value_or("");
    return date.substr(0, date.find_first_of("T "));
  });

  std::size_t failed = 0;
  for (const NamedRun& named : report.shown) {
    failed += static_cast<std::size_t>(std::ranges::count(named.run->cases, Status::error, &CaseResult::status));
  }
  if (failed > 0) {
    parts.push_back(counted(failed, "measurement") + " failed");
  }
  if (std::ranges::any_of(report.shown,
                          [](const NamedRun& named) { return named.run->context.find("incomplete").has_value(); })) {
    parts.emplace_back("interrupted before its end");
  }
  return fmt::to_string(fmt::join(parts, " · "));
}

/// Replaces each `{{name}}`. What is put in is not searched again, so users' text cannot name a slot.
std::string fill(std::string_view text, const std::map<std::string_view, std::string_view>& slots) {
  std::string filled;
  for (std::size_t open = text.find("{{"); open != std::string_view::npos; open = text.find("{{")) {
    const std::size_t close = text.find("}}", open);
    filled.append(text.substr(0, open)).append(slots.at(text.substr(open + 2, close - open - 2)));
    text.remove_prefix(close + 2);
  }
  return filled.append(text);
}

}  // namespace

Document in_sequence(std::span<const Section> sections) {
  Document document;
  for (const Section& section : sections) {
    document.emplace_back(Heading{section.title});
    append(document, section.body);
  }
  return document;
}

void publish(const Report& report, const std::filesystem::path& page, std::ostream& out) {
  support::replace_file(page, fill(assets::page, {{"title", html_text(report.title)},
                                                  {"subtitle", html_text(subtitle(report))},
                                                  {"guess", html_text(report.guess)},
                                                  {"sections", sections_html(report)},
                                                  {"version", VMCOST_VERSION},
                                                  {"data", page_data(report)},
                                                  {"style", assets::style},
                                                  {"library", assets::library},
                                                  {"script", assets::script}}));
  Document notes{Note{report.guess}};
  for (const auto& [host, alias] : report.aliases) {
    notes.emplace_back(Note{report.aliases.size() > 1 ? fmt::format("The report calls {} '{}'.", host, alias) : ""});
  }
  out << to_terminal(notes) << "Report: " << harmless(page.string()) << '\n';
}

}  // namespace vmcost::tool
