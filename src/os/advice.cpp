#include "vmcost/os/advice.hpp"

#include <sys/mman.h>

#include <stdexcept>
#include <string>

#include "os/check.hpp"
#include "vmcost/error.hpp"
#include "vmcost/os/pages.hpp"

namespace vmcost {
namespace {

struct Code {
  int value;
  const char* name;
};

Code code_of(Advice advice) {
  switch (advice) {
    case Advice::dont_need:
      return {MADV_DONTNEED, "MADV_DONTNEED"};
    case Advice::free:
      return {MADV_FREE, "MADV_FREE"};
    case Advice::huge_pages:
      return {MADV_HUGEPAGE, "MADV_HUGEPAGE"};
    case Advice::no_huge_pages:
      return {MADV_NOHUGEPAGE, "MADV_NOHUGEPAGE"};
    // By number, because the headers that we are built with may be older than the kernel that we run on.
    case Advice::populate_read:
      return {22, "MADV_POPULATE_READ"};
    case Advice::populate_write:
      return {23, "MADV_POPULATE_WRITE"};
  }
  throw std::invalid_argument("unknown advice");
}

void call_madvise(std::span<std::byte> pages, Advice advice) {
  const Code code = code_of(advice);
  while (madvise(pages.data(), pages.size(), code.value) != 0) {
    if (errno != EINTR) {
      detail::throw_errno_or_unavailable("madvise", pages.size(), code.name);
    }
  }
}

}  // namespace

void advise(std::span<std::byte> bytes, Advice advice) {
  if (const std::span<std::byte> pages = whole_pages(bytes); !pages.empty()) {
    call_madvise(pages, advice);
  }
}

void require(Advice advice) {
  call_madvise({}, advice);
  // qemu-user reports success for advice that it drops. Other advice is only a hint, but these must back the pages.
  constexpr int no_such_advice = -1;
  if ((advice == Advice::populate_read || advice == Advice::populate_write) &&
      madvise(nullptr, 0, no_such_advice) == 0) {
    throw Unavailable(std::make_error_code(std::errc::function_not_supported),
                      std::string(code_of(advice).name) + " is ignored by an emulator that accepts any advice");
  }
}

}  // namespace vmcost
