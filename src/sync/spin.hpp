// Busy waiting, for waits that are usually shorter than a sleep and a wake-up.
#pragma once

#include <mutex>

namespace vmcost::detail {

/// Tells the CPU that this is a spin loop.
inline void relax_cpu() noexcept {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  // `yield` does nothing on most cores.
  asm volatile("isb" ::: "memory");
#endif
}

/// A mutex for sections of a few instructions that two threads tend to reach together. std::mutex would sleep at once.
class BriefMutex {
 public:
  void lock() {
    for (int attempt = 0; attempt < attempts; ++attempt) {
      if (try_lock()) {
        return;
      }
      relax_cpu();
    }
    mutex_.lock();
  }
  bool try_lock() { return mutex_.try_lock(); }
  void unlock() { mutex_.unlock(); }

 private:
  static constexpr int attempts = 64;
  std::mutex mutex_;
};

}  // namespace vmcost::detail
