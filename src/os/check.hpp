// Turns a failed call into the exception that vmcost/error.hpp promises.
#pragma once

#include <cerrno>
#include <sstream>
#include <string>
#include <string_view>

namespace vmcost::detail {

/// Spells a call as `name(a, b)`.
template <class... Arguments>
std::string call_text(std::string_view name, const Arguments&... arguments) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << name << '(';
  [[maybe_unused]] const char* separator = "";
  ((text << separator << arguments, separator = ", "), ...);
  text << ')';
  return text.str();
}

[[noreturn]] void throw_system_error(int error, const std::string& call);
[[noreturn]] void throw_unavailable(int error, const std::string& call);

/// Throws std::system_error for the current errno.
template <class... Arguments>
[[noreturn]] void throw_errno(std::string_view name, const Arguments&... arguments) {
  const int error = errno;
  throw_system_error(error, call_text(name, arguments...));
}

/// As throw_errno, for a facility that a kernel may lack or a sandbox may forbid. ENOSYS, EINVAL, EPERM, EACCES and
/// EOPNOTSUPP become Unavailable, so the caller must already have ruled out bad arguments.
template <class... Arguments>
[[noreturn]] void throw_errno_or_unavailable(std::string_view name, const Arguments&... arguments) {
  const int error = errno;
  const bool refused = error == ENOSYS || error == EINVAL || error == EPERM || error == EACCES || error == EOPNOTSUPP;
  if (refused) {
    throw_unavailable(error, call_text(name, arguments...));
  }
  throw_system_error(error, call_text(name, arguments...));
}

}  // namespace vmcost::detail
