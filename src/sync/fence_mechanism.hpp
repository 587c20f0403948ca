// What stands behind vmcost::Fence: one implementation for each way of reaching other threads.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

namespace vmcost::detail {

class FenceMechanism {
 public:
  FenceMechanism() = default;
  virtual ~FenceMechanism() = default;
  FenceMechanism(const FenceMechanism&) = delete;
  FenceMechanism& operator=(const FenceMechanism&) = delete;

  virtual void issue() = 0;
  /// Both are about the calling thread.
  virtual void enrol() {}
  virtual void withdraw() noexcept {}
  virtual std::optional<std::uint64_t> shared_calls() const noexcept { return std::nullopt; }
};

std::unique_ptr<FenceMechanism> make_mprotect_fence();
std::optional<std::string_view> why_mprotect_is_unsound();

std::unique_ptr<FenceMechanism> make_signal_fence();

/// Lets concurrent callers split the calls of `fence`.
std::unique_ptr<FenceMechanism> make_shared_fence(std::unique_ptr<FenceMechanism> fence);

}  // namespace vmcost::detail
