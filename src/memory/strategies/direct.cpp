#include "memory/strategies/releaser.hpp"

namespace vmcost::detail {
namespace {

class Direct final : public Releaser {
 public:
  void release(Block block) override { block.release(); }
};

}  // namespace

std::unique_ptr<Releaser> make_direct(const MemoryOptions& /*options*/) { return std::make_unique<Direct>(); }

}  // namespace vmcost::detail
