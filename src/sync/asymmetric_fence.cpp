#include "vmcost/sync/asymmetric_fence.hpp"

#include "os/membarrier.hpp"
#include "vmcost/error.hpp"

namespace vmcost {

AsymmetricFence::AsymmetricFence() : mode_(FenceMode::asymmetric) {
  try {
    detail::prepare_membarrier(detail::MembarrierScope::private_expedited);
  } catch (const Unavailable& refusal) {
    mode_ = FenceMode::symmetric;
    fallback_reason_ = refusal.code();
  }
}

AsymmetricFence::AsymmetricFence(FenceMode mode) : mode_(mode) {
  if (mode == FenceMode::asymmetric) {
    detail::prepare_membarrier(detail::MembarrierScope::private_expedited);
  }
}

void AsymmetricFence::heavy() const {
  if (mode_ == FenceMode::asymmetric) {
    // The kernel fences the caller too, before the first interrupt and after the last.
    detail::membarrier(detail::MembarrierScope::private_expedited);
  } else {
    detail::full_fence();
  }
}

}  // namespace vmcost
