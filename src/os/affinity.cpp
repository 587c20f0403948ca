#include "vmcost/os/affinity.hpp"

#include <sched.h>

#include <array>
#include <stdexcept>

#include "os/check.hpp"

namespace vmcost {
namespace {

// One cpu_set_t holds 1,024 CPUs; kernels are built for up to 8,192.
using CpuMask = std::array<cpu_set_t, 16>;
constexpr std::size_t most_cpus = sizeof(CpuMask) * 8;

CpuMask mask_of(std::span<const int> cpus) noexcept {
  CpuMask mask{};
  for (const int cpu : cpus) {
    CPU_SET_S(static_cast<std::size_t>(cpu), sizeof mask, mask.data());
  }
  return mask;
}

}  // namespace

std::vector<int> allowed_cpus() {
  CpuMask mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) {
    detail::throw_errno_or_unavailable("sched_getaffinity");
  }
  std::vector<int> cpus;
  for (std::size_t cpu = 0; cpu < most_cpus; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data()) != 0) {
      cpus.push_back(static_cast<int>(cpu));
    }
  }
  return cpus;
}

void pin_this_thread(std::span<const int> cpus) {
  if (cpus.empty()) {
    throw std::invalid_argument("a thread must be pinned to at least one CPU");
  }
  const CpuMask mask = mask_of(cpus);
  if (sched_setaffinity(0, sizeof mask, mask.data()) != 0) {
    detail::throw_errno_or_unavailable("sched_setaffinity", cpus.front());
  }
}

ScopedAffinity::~ScopedAffinity() {
  // This fails only if all those CPUs have since been taken away, and then the kernel has already moved the thread.
  const CpuMask mask = mask_of(before_);
  sched_setaffinity(0, sizeof mask, mask.data());
}

}  // namespace vmcost
