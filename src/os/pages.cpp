#include "vmcost/os/pages.hpp"

#include <unistd.h>

#include "os/align.hpp"
#include "os/system_files.hpp"

namespace vmcost {

std::size_t page_size() noexcept {
  static const auto size = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return size;
}

std::optional<std::size_t> huge_page_size() {
  static const std::optional<std::size_t> size =
      detail::SystemFiles().number("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size");
  return size;
}

std::span<std::byte> whole_pages(std::span<std::byte> bytes) noexcept {
  const std::size_t page = page_size();
  const std::size_t lead = (page - (detail::address_of(bytes.data()) % page)) % page;
  if (bytes.size() < lead + page) {
    return {};
  }
  return bytes.subspan(lead, (bytes.size() - lead) / page * page);
}

}  // namespace vmcost
