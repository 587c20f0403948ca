#include "memory/strategies/releaser.hpp"

#include <stdexcept>

namespace vmcost::detail {

std::unique_ptr<Releaser> make_releaser(const MemoryOptions& options) {
  switch (options.strategy) {
    case Strategy::direct:
      return make_direct(options);
    case Strategy::sliced_unmap:
      return make_sliced_unmap(options);
    case Strategy::purge_first:
      return make_purge_first(options);
    case Strategy::lazy:
    case Strategy::pool:
      return make_cache(options);
    case Strategy::deferred:
      return make_deferred(options);
  }
  throw std::invalid_argument("unknown release strategy");
}

}  // namespace vmcost::detail
