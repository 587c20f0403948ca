#include "harness/api/experiment.hpp"

#include <new>
#include <system_error>

#include "vmcost/error.hpp"

namespace vmcost::bench {

Setback current_setback() {
  try {
    throw;
  } catch (const Skip& error) {
    return {true, error.what()};
  } catch (const Unavailable& error) {
    return {true, std::string("unavailable here: ") + error.what()};
  } catch (const std::bad_alloc&) {
    return {true, "the memory for this case could not be allocated"};
  } catch (const std::system_error& error) {
    const bool exhausted =
        error.code() == std::errc::not_enough_memory || error.code() == std::errc::resource_unavailable_try_again;
    return {exhausted, std::string(exhausted ? "a limit on memory or threads was reached: " : "") + error.what()};
  } catch (const std::exception& error) {
    return {false, error.what()};
  }
}

}  // namespace vmcost::bench
