#include "tool/report/publish.hpp"

#include "support/output_file.hpp"
#include "tool/report/page.hpp"
#include "tool/views/terminal_text.hpp"

namespace vmcost::tool {

void publish(const Report& report, const std::filesystem::path& page, std::ostream& out) {
  for (const FindingGroup& group : report.groups) {
    if (!group.heading.empty()) {
      out << paragraph("Findings on " + harmless(group.heading));
    } else if (&group == report.groups.data()) {
      out << "Findings\n";
    }
    for (const Finding& finding : group.findings) {
      out << '\n' << finding_text(finding);
    }
    out << '\n';
  }
  if (!report.groups.empty() && !report.runs.empty()) {
    out << paragraph(uncertainty_note()) << '\n';
  }
  support::replace_file(page, to_html(report));
  out << "Report: " << harmless(page.string()) << '\n';
}

}  // namespace vmcost::tool
