#include "os/huge_pages.hpp"

#include <sys/prctl.h>

#include "os/align.hpp"
#include "os/check.hpp"
#include "vmcost/os/pages.hpp"

namespace vmcost::detail {
namespace {

constexpr int disabled = 1;
constexpr int disabled_unless_advised = 3;

int process_setting() { return prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0); }

}  // namespace

std::optional<std::string> huge_page_mode(const SystemFiles& files) {
  const std::string folder = "/sys/kernel/mm/transparent_hugepage/";
  const auto size = files.number(folder + "hpage_pmd_size");
  if (!size) {
    return std::nullopt;
  }
  // From Linux 6.8 each size has a setting of its own, which may defer to the general one.
  auto mode = files.selected(folder + "hugepages-" + std::to_string(*size / 1024) + "kB/enabled");
  if (!mode || mode == "inherit") {
    mode = files.selected(folder + "enabled");
  }
  if (process_setting() == disabled) {
    return "never";
  }
  return mode == "always" && process_setting() == disabled_unless_advised ? "madvise" : mode;
}

std::optional<std::string> why_no_huge_pages(const SystemFiles& files) {
  const auto mode = huge_page_mode(files);
  if (!mode) {
    return "the kernel shows no transparent huge pages in /sys/kernel/mm";
  }
  if (mode != "never") {
    return std::nullopt;
  }
  return process_setting() == disabled ? "transparent huge pages are disabled for this process (PR_SET_THP_DISABLE)"
                                       : "transparent huge pages are set to 'never'";
}

NoHugePages::NoHugePages() : before_(process_setting()) {
  const bool needed = huge_page_mode() == "always";
  if (prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) != 0 && needed) {
    throw_errno_or_unavailable("prctl", "PR_SET_THP_DISABLE");
  }
}

NoHugePages::~NoHugePages() {
  if (before_ >= 0) {
    prctl(PR_SET_THP_DISABLE, before_ & disabled, before_ & ~disabled, 0, 0);
  }
}

std::size_t huge_page_multiple(std::size_t bytes) { return round_up(bytes, huge_page_size().value_or(page_size())); }

}  // namespace vmcost::detail
