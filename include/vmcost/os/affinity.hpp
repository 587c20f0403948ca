#pragma once

#include <span>
#include <vector>

namespace vmcost {

/// The CPUs on which the calling thread may run, in rising order. They need not be contiguous.
std::vector<int> allowed_cpus();

/// Confines the calling thread to `cpus`. Throws Unavailable where that is forbidden or none of them is allowed.
void pin_this_thread(std::span<const int> cpus);

/// Pins the calling thread until it is destroyed, on that same thread.
class ScopedAffinity {
 public:
  explicit ScopedAffinity(std::span<const int> cpus) : before_(allowed_cpus()) { pin_this_thread(cpus); }
  ScopedAffinity(const ScopedAffinity&) = delete;
  ScopedAffinity& operator=(const ScopedAffinity&) = delete;
  ~ScopedAffinity();

 private:
  std::vector<int> before_;
};

}  // namespace vmcost
