#include "os/check.hpp"

#include "vmcost/error.hpp"

namespace vmcost::detail {

void throw_system_error(int error, const std::string& call) {
  throw std::system_error(error, std::generic_category(), call);
}

void throw_unavailable(int error, const std::string& call) { throw Unavailable(error, std::generic_category(), call); }

}  // namespace vmcost::detail
