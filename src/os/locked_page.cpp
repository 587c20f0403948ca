#include "os/locked_page.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/check.hpp"

namespace vmcost::detail {
namespace {

// The kernel rounds each of these lengths up to a page.
constexpr std::size_t length = 1;

}  // namespace

LockedPage::LockedPage() : page_(mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
  if (page_ == MAP_FAILED) {
    throw_errno("mmap", "one page");
  }
  // Not through the C library, where the sanitizers replace mlock with nothing.
  if (syscall(SYS_mlock, page_, length) != 0) {
    const int error = errno;
    munmap(page_, length);
    // ENOMEM too means a refusal here: RLIMIT_MEMLOCK is used up.
    throw_unavailable(error, call_text("mlock", "one page"));
  }
}

LockedPage::~LockedPage() { munmap(page_, length); }

void LockedPage::allow_access() { protect(PROT_READ | PROT_WRITE); }

void LockedPage::deny_access() { protect(PROT_NONE); }

void LockedPage::protect(int protection) {
  if (mprotect(page_, length, protection) != 0) {
    throw_errno_or_unavailable("mprotect", page_, length, protection);
  }
}

}  // namespace vmcost::detail
