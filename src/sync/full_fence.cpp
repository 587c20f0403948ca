// Alone in its file, so that tests can have the linker intercept every call.
#include "vmcost/sync/asymmetric_fence.hpp"

namespace vmcost::detail {

void full_fence() noexcept { std::atomic_thread_fence(std::memory_order_seq_cst); }

}  // namespace vmcost::detail
