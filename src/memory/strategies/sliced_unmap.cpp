// The remedy that comes to mind first, and a weak one: the releasing thread retakes the mmap lock before a sleeping
// waiter has woken, so the waiter can lose many slices in a row.
#include "memory/strategies/releaser.hpp"
#include "os/align.hpp"
#include "os/huge_pages.hpp"

namespace vmcost::detail {
namespace {

class SlicedUnmap final : public Releaser {
 public:
  explicit SlicedUnmap(std::size_t slice_bytes) : slice_bytes_(huge_page_multiple(slice_bytes)) {}

  void release(Block block) override {
    Mapping mapping = block.into_mapping();
    while (!mapping.bytes().empty()) {
      mapping.unmap_front(Slices(mapping.bytes(), slice_bytes_)[0].size());
    }
  }

 private:
  std::size_t slice_bytes_;
};

}  // namespace

std::unique_ptr<Releaser> make_sliced_unmap(const MemoryOptions& options) {
  return std::make_unique<SlicedUnmap>(options.slice_bytes);
}

}  // namespace vmcost::detail
