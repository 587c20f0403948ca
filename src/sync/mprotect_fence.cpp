// A global fence as a side effect: taking access to a page away makes the kernel flush it from the TLB of every CPU
// that runs the process. Where that takes an interrupt, the interrupt is the fence. It needs the mmap lock, so it
// queues behind a large munmap.
#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#include <mutex>

#include "os/locked_page.hpp"
#include "sync/fence_mechanism.hpp"
#include "vmcost/sync/asymmetric_fence.hpp"

namespace vmcost::detail {
namespace {

class MprotectFence final : public FenceMechanism {
 public:
  MprotectFence() { MprotectFence::issue(); }

  void issue() override {
    const std::lock_guard lock(mutex_);
    full_fence();
    // The kernel may skip the flush for a page that is absent or was never accessed.
    page_.allow_access();
    page_.dirty();
    page_.deny_access();
    full_fence();
  }

 private:
  std::mutex mutex_;
  LockedPage page_;
};

}  // namespace

std::unique_ptr<FenceMechanism> make_mprotect_fence() { return std::make_unique<MprotectFence>(); }

std::optional<std::string_view> why_mprotect_is_unsound() {
#if defined(__x86_64__) || defined(__i386__)
  constexpr unsigned extended_features = 0x80000008;
  constexpr unsigned invlpgb = 1U << 3;
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  if (__get_cpuid(extended_features, &eax, &ebx, &ecx, &edx) != 0 && (ebx & invlpgb) != 0) {
    return "this CPU has INVLPGB, with which Linux 6.15 and later flush other CPUs' TLBs without an interrupt";
  }
  return std::nullopt;
#elif defined(__aarch64__)
  return "arm64 flushes other CPUs' TLBs by broadcast, without an interrupt";
#else
  return "this architecture is not known to flush other CPUs' TLBs with an interrupt";
#endif
}

}  // namespace vmcost::detail
