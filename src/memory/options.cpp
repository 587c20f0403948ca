#include "vmcost/memory/options.hpp"

#include <stdexcept>

namespace vmcost {

void validate(const MemoryOptions& options) {
  const auto reject_if = [](bool invalid, const char* reason) {
    if (invalid) {
      throw std::invalid_argument(reason);
    }
  };
  reject_if(options.slice_bytes == 0, "a slice must have at least one byte");
  reject_if(options.pretouch_threads == 0, "pretouch needs at least one thread");
  reject_if(options.strategy == Strategy::sliced_unmap && options.source != Source::mmap,
            "sliced_unmap needs the mmap source: a part of a heap block cannot be unmapped");
  if (options.pretouch == Pretouch::map_populate) {
    reject_if(options.source != Source::mmap, "map_populate needs the mmap source");
    reject_if(options.pages == Pages::huge, "map_populate backs the pages before huge ones can be asked for");
    reject_if(options.pretouch_threads != 1, "map_populate is one call, on one thread");
    reject_if(options.strategy == Strategy::lazy, "map_populate cannot back a reused block that the kernel has taken");
  }
}

}  // namespace vmcost
