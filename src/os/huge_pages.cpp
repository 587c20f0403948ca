#include "os/huge_pages.hpp"

#include <sys/prctl.h>

#include "os/align.hpp"
#include "vmcost/os/pages.hpp"

namespace vmcost::detail {

std::optional<std::string> why_no_huge_pages(const SystemFiles& files) {
  const std::string folder = "/sys/kernel/mm/transparent_hugepage/";
  const auto size = files.number(folder + "hpage_pmd_size");
  if (!size) {
    return "the kernel shows no transparent huge pages in " + folder;
  }
  // From Linux 6.8 each size has a setting of its own, which may defer to the general one.
  auto mode = files.selected(folder + "hugepages-" + std::to_string(*size / 1024) + "kB/enabled");
  if (!mode || mode == "inherit") {
    mode = files.selected(folder + "enabled");
  }
  if (mode == "never") {
    return "transparent huge pages are set to 'never'";
  }
  // Other non-zero values leave advised ranges alone.
  if (prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) == 1) {
    return "transparent huge pages are disabled for this process (PR_SET_THP_DISABLE)";
  }
  return std::nullopt;
}

std::size_t huge_page_multiple(std::size_t bytes) { return round_up(bytes, huge_page_size().value_or(page_size())); }

}  // namespace vmcost::detail
