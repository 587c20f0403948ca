// How the library reports failure. It throws, and never substitutes one mechanism for another in silence:
//
//   std::invalid_argument  the request makes no sense on any machine
//   vmcost::Unavailable    this kernel, sandbox or CPU does not offer the mechanism
//   std::bad_alloc         a Buffer or a MemoryResource ran out of memory
//   std::system_error      a call failed; the message has the call and its arguments, code() has errno
#pragma once

#include <system_error>

namespace vmcost {

/// The mechanism is not to be had in this process. Retrying will not help; choosing another may.
class Unavailable : public std::system_error {
 public:
  using std::system_error::system_error;
};

}  // namespace vmcost
