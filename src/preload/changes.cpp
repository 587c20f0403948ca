#include "preload/changes.hpp"

#include <linux/seccomp.h>
#include <linux/userfaultfd.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstddef>
#include <optional>

#include "preload/next.hpp"

namespace vmcost::preload {
namespace {

// Newer than some of the headers that this is built with. The numbers are the same on every processor.
constexpr long landlock_restrict_self_call = 446;
constexpr long mseal_call = 462;

template <class Result, class... Arguments>
Result not_implemented(Arguments... /*arguments*/) noexcept {
  errno = ENOSYS;
  return -1;
}

using Syscall = Next<"syscall", not_implemented<long, long, long, long, long, long, long, long>>;
using Prctl = Next<"prctl", not_implemented<int, int, long, long, long, long>>;
using Ioctl = Next<"ioctl", not_implemented<int, int, unsigned long, void*>>;
using Capset = Next<"capset", not_implemented<int, void*, void*>>;
using Unshare = Next<"unshare", not_implemented<int, int>>;
using Setns = Next<"setns", not_implemented<int, int, int>>;

/// Only a newer C library has the function.
int raw_mseal(void* address, std::size_t size, unsigned long flags) noexcept {
  return static_cast<int>(Syscall::call(mseal_call, reinterpret_cast<long>(address), static_cast<long>(size),
                                        static_cast<long>(flags), 0, 0, 0));
}

using Mseal = Next<"mseal", raw_mseal>;

[[gnu::constructor]] void find_changing_calls() { resolve<Syscall, Prctl, Ioctl, Capset, Unshare, Setns, Mseal>(); }

std::optional<Change> change_by_prctl(long option) {
  switch (option) {
    case PR_SET_SECCOMP:
      return Change::sandbox;
    case PR_SET_KEEPCAPS:
    case PR_SET_SECUREBITS:
    case PR_CAPBSET_DROP:
    case PR_CAP_AMBIENT:
    case PR_SET_NO_NEW_PRIVS:
      return Change::privileges;
    default:
      return std::nullopt;
  }
}

/// For descriptors that came from /dev/userfaultfd, or from a system call without the C library.
std::optional<Change> change_by_ioctl(unsigned request) {
  return request == UFFDIO_API || request == UFFDIO_REGISTER ? std::optional(Change::userfaultfd) : std::nullopt;
}

std::optional<Change> change_by_syscall(long number, int first) {
  switch (number) {
    case SYS_prctl:
      return change_by_prctl(first);
    case SYS_seccomp:
      return first <= SECCOMP_SET_MODE_FILTER ? std::optional(Change::sandbox) : std::nullopt;
    case SYS_userfaultfd:
      return Change::userfaultfd;
    case mseal_call:
      return Change::seal;
    case SYS_capset:
    case SYS_unshare:
    case SYS_setns:
    case SYS_setuid:
    case SYS_setgid:
    case SYS_setreuid:
    case SYS_setregid:
    case SYS_setresuid:
    case SYS_setresgid:
    case SYS_setgroups:
    case landlock_restrict_self_call:
      return Change::privileges;
    default:
      return std::nullopt;
  }
}

template <class Call, class... Arguments>
[[gnu::noinline]] auto announced(Change change, Arguments... arguments) {
  int error = errno;
  before_change(change);
  errno = error;
  const auto result = Call::call(arguments...);
  error = errno;
  after_change(change, result >= 0);
  errno = error;
  return result;
}

template <class Call, class... Arguments>
[[gnu::always_inline]] inline auto pass_on(std::optional<Change> change, Arguments... arguments) {
  return change ? announced<Call>(*change, arguments...) : Call::call(arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones.
extern "C" {

// With a fixed list of arguments it can end in a jump, so that `clone` with a new stack returns as it would without us.
VMCOST_INTERPOSE long any_syscall(long number, long a, long b, long c, long d, long e, long f) noexcept
    __asm__("syscall");

long any_syscall(long number, long a, long b, long c, long d, long e, long f) noexcept {
  return pass_on<Syscall>(change_by_syscall(number, static_cast<int>(a)), number, a, b, c, d, e, f);
}

VMCOST_INTERPOSE int prctl(int option, ...) noexcept {
  va_list rest;
  va_start(rest, option);
  const std::array words{va_arg(rest, long), va_arg(rest, long), va_arg(rest, long), va_arg(rest, long)};
  va_end(rest);
  return pass_on<Prctl>(change_by_prctl(option), option, words[0], words[1], words[2], words[3]);
}

VMCOST_INTERPOSE int ioctl(int file, unsigned long request, ...) noexcept {
  va_list rest;
  va_start(rest, request);
  void* const argument = va_arg(rest, void*);
  va_end(rest);
  return pass_on<Ioctl>(change_by_ioctl(static_cast<unsigned>(request)), file, request, argument);
}

VMCOST_INTERPOSE int capset(void* header, void* data) noexcept {
  return announced<Capset>(Change::privileges, header, data);
}

VMCOST_INTERPOSE int unshare(int flags) noexcept { return announced<Unshare>(Change::privileges, flags); }

VMCOST_INTERPOSE int setns(int file, int type) noexcept { return announced<Setns>(Change::privileges, file, type); }

VMCOST_INTERPOSE int mseal(void* address, std::size_t size, unsigned long flags) noexcept {
  return announced<Mseal>(Change::seal, address, size, flags);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace vmcost::preload
