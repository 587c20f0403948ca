// Global fences, by a method of the caller's choosing. To get the best one there is, use asymmetric_fence.hpp.
//
// A global fence acts as if each thread it covers had executed std::atomic_thread_fence(seq_cst) at some point during
// the call. Those threads need only keep the compiler from reordering: std::atomic_signal_fence(seq_cst).
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "vmcost/names.hpp"

namespace vmcost {

enum class FenceMethod {
  local,
  private_expedited,
  private_sync_core,
  global_expedited,
  global,
  mprotect,
  signal,
  shared,
};

constexpr auto names(FenceMethod /*tag*/) {
  return std::to_array<Named<FenceMethod>>({
      {FenceMethod::local, "local", "a fence instruction on the calling thread alone: not a global fence"},
      {FenceMethod::private_expedited, "private_expedited", "membarrier interrupts the CPUs that run this process"},
      {FenceMethod::private_sync_core, "private_sync_core", "as private_expedited, and serialises instruction fetch"},
      {FenceMethod::global_expedited, "global_expedited", "membarrier interrupts the CPUs of every registered process"},
      {FenceMethod::global, "global", "membarrier interrupts nobody and waits for a kernel RCU grace period"},
      {FenceMethod::mprotect, "mprotect", "takes access to a dirty page away, counting on TLB-shootdown interrupts"},
      {FenceMethod::signal, "signal", "signals each enrolled thread and waits for its handler"},
      {FenceMethod::shared, "shared", "private_expedited, with concurrent callers splitting one system call"},
  });
}

namespace detail {
class FenceMechanism;

}  // namespace detail

/// Why `method` may fail to order other threads on this machine, or nothing if no reason is known. `mprotect` is a side
/// effect that no kernel promises, even where this returns nothing.
std::optional<std::string_view> why_unsound(FenceMethod method);

class Fence {
 public:
  /// Enrols the calling thread for as long as it lives, which must be within the lives of the thread and the fence.
  /// `signal` covers only enrolled threads, which must not block its signal; the other methods cover all and ignore
  /// this.
  class Peer {
   public:
    explicit Peer(Fence& fence);
    ~Peer();
    Peer(const Peer&) = delete;
    Peer& operator=(const Peer&) = delete;

   private:
    detail::FenceMechanism& mechanism_;
  };

  /// Throws Unavailable if the method is refused. An unsound method is not refused, so that it can be measured.
  /// Registering for membarrier takes milliseconds once the process has a second thread, so construct this early.
  explicit Fence(FenceMethod method);
  ~Fence();
  Fence(const Fence&) = delete;
  Fence& operator=(const Fence&) = delete;

  /// Any number of threads may call this at once. If it throws, nothing was ordered.
  void issue();

  FenceMethod method() const noexcept { return method_; }
  /// For `shared`, the system calls that have served all callers so far.
  std::optional<std::uint64_t> shared_calls() const noexcept;

 private:
  FenceMethod method_;
  std::unique_ptr<detail::FenceMechanism> mechanism_;
};

}  // namespace vmcost
